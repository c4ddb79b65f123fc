"""The one ranking behind search, search-page and `--query`: a weighted sum of BM25 scores from SQLite's FTS5.

Each kind of evidence has its own table. As columns of one, FTS5 would let a match in the body use up
the credit for a word, and a heading would add little.
"""

import re
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from math import inf
from typing import NamedTuple

from aget import urls
from aget.query import omitted, outline, terms
from aget.query.passages import Passage, passages

# Evidence for a passage: its text, its heading, what it defines, and the words that it stresses.
PASSAGE_WEIGHTS = {"body": 1.0, "heading": 0.3, "term": 0.5, "stress": 0.2}
# Evidence for its page: title and address, all the text, and what links from other pages call it.
PAGE_WEIGHTS = {"title": 0.4, "page": 1.0, "links": 0.35}
# A passage that is mostly links, such as a table of contents, only points at the answer.
LINK_PENALTY = 0.4
# With this many keywords, a query is a question rather than a name.
QUESTION_KEYWORDS = 4
MAX_CANDIDATES = 200
MAX_NAME_CHARS = 120
MIN_ROWS, PADDING_ROWS = 200, 5
# The rows of a name table for one passage or page share the upper part of their rowid.
NAMES_EACH = 256

_TABLE = (
    "CREATE VIRTUAL TABLE {} USING fts5(text, content='', tokenize='porter unicode61 remove_diacritics 2')"
)
_LINK = re.compile(r"\[([^\[\]\n]*)\]\((http[^\s()#]*)")
_LINK_TEXT = re.compile(r"\[[^\[\]\n]*\]")
_ROW_START = re.compile(r"^[ >]*\| ([^|\n]{1,80})\|", re.MULTILINE)
_CODE_AT_START = re.compile(r"^[ >]*(?:- )?[\[*]*`([^`\n]+)`", re.MULTILINE)
_STRESSED = re.compile(r"(?<![\w*])\*+([^\W_][^*`\n]{2,60})\*")


class Hit(NamedTuple):
    page: int
    section: int
    heading: str
    section_start: int
    section_end: int
    anchor: str | None
    start: int
    end: int
    score: float


class Ranking:
    def __init__(self, database: sqlite3.Connection) -> None:
        self.database = database
        self._sizes: defaultdict[str, list[int]] = defaultdict(list)
        self._pages: dict[str, int] = {}
        self._link_texts: defaultdict[str, list[str]] = defaultdict(list)

    @classmethod
    def create(cls) -> "Ranking":
        database = sqlite3.connect(":memory:")
        for table in (*PASSAGE_WEIGHTS, *PAGE_WEIGHTS):
            database.execute(_TABLE.format(table))
        database.execute(f"CREATE TABLE passages ({', '.join(Hit._fields)})")
        return cls(database)

    def add_passages(self, page: int, text: str, anchors: Mapping[str, int]) -> None:
        sections = outline.sections(text)
        named = outline.anchors_by_offset(anchors)
        places = sorted(((offset, name) for name, offset in anchors.items()), reverse=True)
        for section in sections:
            above = [link.heading for link in [*outline.ancestors(section, sections), section] if link.level]
            for passage in passages(text, section):
                body = outline.without_link_targets(text[passage.start : passage.end]).replace("\\", "")
                weight = 1 - LINK_PENALTY * sum(map(len, _LINK_TEXT.findall(body))) / max(1, len(body))
                place = (
                    page,
                    section.number,
                    section.heading,
                    section.start,
                    section.end,
                    named.get(section.start),
                )
                row = "INSERT INTO passages VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)"
                number = (
                    self.database.execute(row, (*place, passage.start, passage.end, weight)).lastrowid or 0
                )
                definition = _definition(text, passage)
                defined = [*_ROW_START.findall(body), *_CODE_AT_START.findall(body)]
                if passage.definition and passage.definition.start == passage.start:
                    defined.append(definition)
                while places and places[-1][0] < passage.end:
                    defined.append(places.pop()[1])
                self._add_text("body", number, " | ".join([*above[-2:], definition, body]))
                self._add_names("heading", number, above[-1:] if passage.start == section.start else [])
                self._add_names("term", number, (name.partition("(")[0] for name in defined))
                self._add_names("stress", number, _STRESSED.findall(body))

    def add_page(self, page: int, url: str, title: str, text: str) -> None:
        self._pages[url] = page
        self._add_text("page", page, outline.without_link_targets(text).replace("\\", ""))
        first = next((text[b.start : b.end] for b in outline.blocks(text) if b.level), "")
        file_name = urls.path(url).rstrip("/").rpartition("/")[2].removesuffix(".html")
        self._add_names("title", page, [title, outline.plain(first), file_name])
        for label, target in set(_LINK.findall(text)):
            if target != url:
                self._link_texts[target].append(label)

    def finish(self) -> None:
        for url, page in self._pages.items():
            self._add_text("links", page, " | ".join(sorted(self._link_texts[url])))
        for table in (*PASSAGE_WEIGHTS, *PAGE_WEIGHTS):
            self._pad(table)
            self.database.execute(f"INSERT INTO {table} ({table}) VALUES ('optimize')")

    def search(self, query: str) -> list[Hit]:
        """Passages, best first; ties go by position."""
        if not (expression := terms.expression(query)):
            return []
        by_passage, by_page = (
            self._scores(weights, expression) for weights in (PASSAGE_WEIGHTS, PAGE_WEIGHTS)
        )
        if len(keywords := terms.keywords(query)) >= QUESTION_KEYWORDS:
            by_passage = self._by_coverage(by_passage, keywords)
        wanted = f"SELECT rowid, * FROM passages WHERE rowid IN ({', '.join(map(str, by_passage))})"
        hits = [
            Hit(*row)._replace(score=row[-1] * (by_passage[number] + by_page.get(row[0], 0)))
            for number, *row in self.database.execute(wanted)
        ]
        return sorted(hits, key=lambda hit: (-hit.score, hit.page, hit.start))

    def _scores(self, weights: Mapping[str, float], expression: str) -> dict[int, float]:
        total: defaultdict[int, float] = defaultdict(float)
        for table, weight in weights.items():
            for number, score in self.best(table, expression).items():
                total[number] += weight * score
        return total

    def _by_coverage(self, scores: dict[int, float], keywords: list[str]) -> dict[int, float]:
        """Else a short entry named after one word of a question outranks the paragraph that has them all."""
        held: Counter[int] = Counter()
        for word in keywords:
            rows = self.database.execute("SELECT rowid FROM body(?)", [terms.quoted(word)])
            held.update(rowid // NAMES_EACH for (rowid,) in rows)
        return {number: score * (held[number] + 1) / (len(keywords) + 1) for number, score in scores.items()}

    def best(self, table: str, expression: str) -> dict[int, float]:
        found = f"SELECT rowid, -rank FROM {table}(?) ORDER BY rank, rowid LIMIT {MAX_CANDIDATES}"
        rows = self.database.execute(found, [expression]).fetchall()
        return {rowid // NAMES_EACH: score for rowid, score in reversed(rows)}

    def _pad(self, table: str) -> None:
        """FTS5 gives no weight to a word that half of the rows have, as many do in a small table."""
        sizes = self._sizes[table]
        if 0 < len(sizes) < MIN_ROWS:
            filler = f"{terms.NO_WORD} " * (sum(sizes) // len(sizes))
            for rowid in range(-len(sizes) - PADDING_ROWS, 0):
                self.database.execute(f"INSERT INTO {table} (rowid, text) VALUES (?, ?)", (rowid, filler))

    def _add_text(self, table: str, number: int, text: str) -> None:
        self._insert(table, number * NAMES_EACH, terms.indexable(text))

    def _add_names(self, table: str, number: int, names: Iterable[str]) -> None:
        distinct = dict.fromkeys(name.strip()[:MAX_NAME_CHARS] for name in names if name.strip())
        for place, name in zip(range(NAMES_EACH), distinct, strict=False):
            self._insert(table, number * NAMES_EACH + place, f"{terms.indexable(name)} {terms.whole(name)}")

    def _insert(self, table: str, rowid: int, text: str) -> None:
        self.database.execute(f"INSERT INTO {table} (rowid, text) VALUES (?, ?)", (rowid, text))
        if len(self._sizes[table]) < MIN_ROWS:
            self._sizes[table].append(text.count(" ") + 1)


def rank_page(text: str, anchors: Mapping[str, int], query: str, content_end: float = inf) -> list[Hit]:
    """What lies past `content_end` are the omitted parts."""
    ranking = Ranking.create()
    try:
        ranking.add_passages(0, text, anchors)
        ranking.finish()
        hits = ranking.search(query)
    finally:
        ranking.database.close()
    weighed = (
        hit._replace(score=hit.score * omitted.WEIGHT) if hit.start >= content_end else hit for hit in hits
    )
    return sorted(weighed, key=lambda hit: -hit.score)


def _definition(text: str, passage: Passage) -> str:
    block = passage.definition
    return outline.plain(text[block.start : block.end])[:MAX_NAME_CHARS] if block else ""
