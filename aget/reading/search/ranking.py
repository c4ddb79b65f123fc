"""The one ranking behind search, search-page and `--query`. It weighs BM25 scores from SQLite's FTS5.

A name is looked for where pages define things. A question is matched word by word, each with its synonyms.
"""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from heapq import nlargest
from math import exp, log, log1p
from typing import NamedTuple

from aget.reading.search import synonyms, terms
from aget.reading.search.database import PAGE_TABLES, matching
from aget.reading.search.page_index import NAMES_EACH, Hit

# The tables are described in `page_index`. "meaning" is a passage's text, matched with synonyms too.
NAME_WEIGHTS = {
    "body": 1.0,
    "heading": 0.3,
    "term": 0.5,
    "stress": 0.2,
    "meaning": 0.1,
    "title": 0.4,
    "page": 1.0,
    "links": 0.35,
}
# In log odds, for evidence that is scaled to the best candidate's. Fitted on model-written questions.
QUESTION_WEIGHTS = {
    "meaning": 4.6,
    "body": 0.4,
    "lead": 2.0,
    "coverage": 2.9,
    "stress": 1.2,
    "page": 2.4,
    "links": 1.1,
    "inlinks": 3.8,
}
# A score is the odds to this power, so that a quarter of the best is still worth a look.
SCORE_POWER = 0.25
SYNONYM_WEIGHT = 0.7
UNMATCHED_SCORE = 0.5
MAX_CANDIDATES = 200

# For each word of a query, the others that may stand for it, and how much each counts.
Related = Mapping[str, Mapping[str, float]]
# Each word's likeness and weight.
_Concept = dict[str, tuple[float, float]]


class _IndexedPassage(NamedTuple):
    hit: Hit
    passage_id: int
    page_id: int
    inlinks: int


class _Candidate(NamedTuple):
    hit: Hit
    evidence: dict[str, float]


class _Counts(NamedTuple):
    """How many passages there are, and how many of them hold each word."""

    passages: int
    words: Counter[str]

    @classmethod
    def of(cls, database: sqlite3.Connection, words: set[str]) -> "_Counts":
        run = database.execute
        (passages,) = run("SELECT rows FROM sizes WHERE name = 'body'").fetchone()
        held = {
            word: run("SELECT count(*) FROM body(?)", [terms.quoted(word)]).fetchone()[0] for word in words
        }
        return cls(passages, Counter(held))

    def rarity(self, word: str) -> float:
        return log((self.passages + 1) / (self.words[word] + 0.5))


def rank(
    indexes: Sequence[sqlite3.Connection], query: str, related: Related | None = None, at_least: int = 0
) -> list[Hit]:
    """Passages, best first; ties go by position. Those that match no word fill up to `at_least`."""
    spellings = terms.spellings(query)
    concepts = _concepts(spellings, related or {})
    every_word = {word for concept in concepts.values() for word in concept}
    counts = [_Counts.of(database, every_word) for database in indexes]
    overall = _Counts(sum(each.passages for each in counts), sum((each.words for each in counts), Counter()))
    in_use = (other for others in spellings.values() for other in others if overall.words[other])
    if not (expression := terms.expression(query, in_use)):
        return []
    is_question = terms.is_question(query)
    weights = QUESTION_WEIGHTS if is_question else NAME_WEIGHTS
    candidates = [
        candidate
        for source, (database, own) in enumerate(zip(indexes, counts, strict=True))
        for candidate in _Evidence(database, expression, _levelled(concepts, own, overall)).candidates(
            list(weights), source, at_least
        )
    ]
    hits = _as_answers(candidates, len(spellings)) if is_question else _as_definitions(candidates)
    return in_order(hits)


def sample(indexes: Sequence[sqlite3.Connection], count: int) -> list[Hit]:
    """About that many passages, spread evenly over each index."""
    hits = []
    for source, database in enumerate(indexes):
        (last,) = database.execute("SELECT ifnull(max(id), 0) FROM passages").fetchone()
        wanted = range(1, last + 1, max(1, last * len(indexes) // count))
        hits += [row.hit for row in _rows(database, wanted, source)]
    return hits


def _rows(database: sqlite3.Connection, ids: Iterable[int], source: int) -> Iterator[_IndexedPassage]:
    for number, prior, inlinks, passage_id, page_id, *spot, own_prior in database.execute(
        "SELECT number, pages.prior, inlinks, passages.* FROM passages JOIN pages ON pages.id = page_id "
        f"WHERE passages.id IN ({', '.join(map(str, ids))})"
    ):
        yield _IndexedPassage(
            Hit._make([*spot, prior + own_prior, number, source]), passage_id, page_id, inlinks
        )


def in_order(hits: list[Hit]) -> list[Hit]:
    return sorted(hits, key=lambda hit: (-hit.score, hit.source, hit.page, hit.start))


def _concepts(spellings: dict[str, list[str]], related: Related) -> dict[str, dict[str, float]]:
    return {
        word: {
            **related.get(word, {}),
            **dict.fromkeys(synonyms.of(word), SYNONYM_WEIGHT),
            **dict.fromkeys([*spellings.get(word, ()), word], 1.0),
        }
        for word in dict.fromkeys([*spellings, *related])
    }


def _levelled(concepts: Related, own: _Counts, overall: _Counts) -> list[_Concept]:
    """FTS5 weighs a word by its rarity in one index, which would favour the manual that is not about it.

    So its rarity in all of them counts instead. A rare synonym must not count for more than the word itself.
    """
    return [
        {
            other: (likeness, likeness * min(overall.rarity(word), overall.rarity(other)) / own.rarity(other))
            for other, likeness in concept.items()
            if own.words[other]
        }
        for word, concept in concepts.items()
    ]


def _as_definitions(candidates: list[_Candidate]) -> list[Hit]:
    return [
        hit._replace(
            score=hit.score
            * (sum(NAME_WEIGHTS[kind] * each for kind, each in evidence.items()) or UNMATCHED_SCORE)
        )
        for hit, evidence in candidates
    ]


def _as_answers(candidates: list[_Candidate], concepts: int) -> list[Hit]:
    tops = {kind: max((c.evidence[kind] for c in candidates), default=0) or 1 for kind in QUESTION_WEIGHTS}
    # Scores are lowered when even the best passage matches little of the question.
    trust = min(1, 2 * tops["coverage"] / concepts)
    odds = [
        hit.prior
        + trust * sum(weight * evidence[kind] / tops[kind] for kind, weight in QUESTION_WEIGHTS.items())
        for hit, evidence in candidates
    ]
    return [c.hit._replace(score=exp(SCORE_POWER * each)) for c, each in zip(candidates, odds, strict=True)]


class _Evidence:
    """The evidence that one index has for one query."""

    def __init__(self, database: sqlite3.Connection, expression: str, concepts: list[_Concept]) -> None:
        self._database, self._run = database, database.execute
        self._expression, self._concepts = expression, concepts

    def candidates(self, kinds: list[str], source: int, at_least: int) -> list[_Candidate]:
        scores = {
            kind: self._best(kind) for kind in kinds if kind not in ("meaning", "lead", "coverage", "inlinks")
        }
        scores["meaning"], coverage = self._by_concept("body")
        if "lead" in kinds:
            scores["lead"] = self._by_concept("lead")[0]
        found = (
            nlargest(2 * MAX_CANDIDATES, each, each.__getitem__)
            for kind, each in scores.items()
            if kind not in PAGE_TABLES
        )
        wanted = {passage_id for best in found for passage_id in best}
        if len(wanted) < at_least:
            wanted |= {each for (each,) in self._run("SELECT id FROM passages LIMIT ?", [at_least])}
        candidates = []
        for hit, passage_id, page_id, inlinks in _rows(self._database, wanted, source):
            evidence = {
                kind: each.get(page_id if kind in PAGE_TABLES else passage_id, 0)
                for kind, each in scores.items()
            }
            if "coverage" in kinds:
                evidence |= {"coverage": coverage.get(passage_id, 0), "inlinks": log1p(inlinks)}
            candidates.append(_Candidate(hit, evidence))
        return candidates

    def _best(self, table: str) -> dict[int, float]:
        matches = matching(self._run, table)
        found = f"SELECT rowid, -rank FROM {matches} ORDER BY rank, rowid LIMIT {MAX_CANDIDATES}"
        rows = self._run(found, [self._expression]).fetchall()
        return {rowid // NAMES_EACH: score for rowid, score in reversed(rows)}

    def _by_concept(self, table: str) -> tuple[dict[int, float], dict[int, float]]:
        """Each passage's score, and how many concepts it holds. Of a concept's words only the best counts."""
        total: defaultdict[int, float] = defaultdict(float)
        held: defaultdict[int, float] = defaultdict(float)
        for concept in self._concepts:
            best: dict[int, tuple[float, float]] = {}
            for word, (likeness, weight) in concept.items():
                found = f"SELECT rowid / {NAMES_EACH}, -rank * ? FROM {matching(self._run, table)}"
                for passage_id, score in self._run(found, (weight, terms.quoted(word))):
                    if passage_id not in best or best[passage_id][0] < score:
                        best[passage_id] = score, likeness
            for passage_id, (score, likeness) in best.items():
                total[passage_id] += score
                held[passage_id] += likeness
        return total, held
