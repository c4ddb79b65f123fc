"""The one ranking behind search, search-page and `--query`. It weighs BM25 scores from SQLite's FTS5.

A name is looked for where pages define things. A question is matched word by word, each with its synonyms.
"""

import sqlite3
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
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

# For a word, the others that may stand for it, and how much each counts.
Related = Callable[[str], Mapping[str, float]]


class _Candidate(NamedTuple):
    hit: Hit
    evidence: dict[str, float]


def rank(
    indexes: Sequence[sqlite3.Connection], query: str, related: Related | None = None, at_least: int = 0
) -> list[Hit]:
    """Passages, best first; ties go by position. Those that match no word fill up to `at_least`."""
    if not (expression := terms.expression(query)):
        return []
    concepts = [
        {**(related(word) if related else {}), **dict.fromkeys(synonyms.of(word), SYNONYM_WEIGHT), word: 1.0}
        for word in terms.keywords(query)
    ]
    is_question = terms.is_question(query)
    weights = QUESTION_WEIGHTS if is_question else NAME_WEIGHTS
    candidates = [
        candidate
        for source, database in enumerate(indexes)
        for candidate in _Evidence(database, expression, concepts).candidates(list(weights), source, at_least)
    ]
    hits = _as_answers(candidates, len(concepts)) if is_question else _as_definitions(candidates)
    return in_order(hits)


def in_order(hits: list[Hit]) -> list[Hit]:
    return sorted(hits, key=lambda hit: (-hit.score, hit.source, hit.page, hit.start))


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

    def __init__(
        self, database: sqlite3.Connection, expression: str, concepts: list[dict[str, float]]
    ) -> None:
        self._run, self._expression = database.execute, expression
        (self._passages,) = self._run("SELECT rows FROM sizes WHERE name = 'body'").fetchone()
        self._concepts = [self._levelled(concept) for concept in concepts]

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
        rows = self._run(
            "SELECT number, pages.prior, inlinks, passages.* FROM passages JOIN pages ON pages.id = page_id "
            f"WHERE passages.id IN ({', '.join(map(str, wanted))})"
        )
        candidates = []
        for number, prior, inlinks, passage_id, page_id, *spot, own_prior in rows:
            evidence = {
                kind: each.get(page_id if kind in PAGE_TABLES else passage_id, 0)
                for kind, each in scores.items()
            }
            if "coverage" in kinds:
                evidence |= {"coverage": coverage.get(passage_id, 0), "inlinks": log1p(inlinks)}
            candidates.append(_Candidate(Hit._make([*spot, prior + own_prior, number, source]), evidence))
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

    def _levelled(self, concept: dict[str, float]) -> dict[str, tuple[float, float]]:
        """Each word's likeness and weight. A rare synonym must not count for more than the word itself."""
        own = self._rarity(max(concept, key=concept.__getitem__))
        return {word: (each, each * min(1, own / self._rarity(word))) for word, each in concept.items()}

    def _rarity(self, word: str) -> float:
        (count,) = self._run("SELECT count(*) FROM body(?)", [terms.quoted(word)]).fetchone()
        return log((self._passages + 1) / (count + 0.5))
