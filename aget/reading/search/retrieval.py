"""Finds the best passages of a page or of runs: by their words and, with `--semantic`, their meaning."""

import contextlib
import sqlite3
from collections.abc import Callable, Mapping, Sequence
from math import exp, inf
from typing import TYPE_CHECKING

from aget.reading import omitted, outline
from aget.reading.search import ranking
from aget.reading.search.database import IndexDatabase
from aget.reading.search.page_index import Hit, PageIndex
from aget.reading.search.semantic import cannot_read, language, loaded_model

if TYPE_CHECKING:
    from aget.reading.search.semantic.model import RelevanceModel

MAX_RERANKED = 80
# Past this share of foreign passages, the multilingual model is used for English questions too.
SAMPLED_PASSAGES, MAX_FOREIGN_SHARE = 40, 0.2
# Turns a cosine into log odds, beside those from the words. A cross-encoder adds nothing to the two.
MODEL_WEIGHT = 24


def rank_page(
    text: str, anchors: Mapping[str, int], query: str, content_end: float = inf, semantic: bool = False
) -> list[Hit]:
    """What lies past `content_end` are the omitted parts."""
    with contextlib.closing(sqlite3.connect(":memory:")) as database:
        index = IndexDatabase(database, can_remove=False)
        index.add(PageIndex(text, anchors))
        index.finish()
        hits = rank_indexes([database], query, lambda hit: text, semantic)
    return ranking.in_order(
        [hit._replace(score=hit.score * omitted.WEIGHT) if hit.start >= content_end else hit for hit in hits]
    )


def rank_indexes(
    indexes: Sequence[sqlite3.Connection], query: str, text_of: Callable[[Hit], str], semantic: bool
) -> list[Hit]:
    """`text_of` gives the Markdown of a hit's page."""
    if not semantic or cannot_read(query):
        return ranking.rank(indexes, query)
    model = loaded_model(language.is_foreign(query) or _has_foreign_pages(indexes, text_of))
    hits = ranking.rank(indexes, query, model.related(query), at_least=MAX_RERANKED)
    return _reranked(hits, query, text_of, model)


def _has_foreign_pages(indexes: Sequence[sqlite3.Connection], text_of: Callable[[Hit], str]) -> bool:
    sample = ranking.sample(indexes, SAMPLED_PASSAGES)
    foreign = sum(language.is_foreign(text_of(hit)[hit.start : hit.end]) for hit in sample)
    return foreign > MAX_FOREIGN_SHARE * len(sample)


def _reranked(
    hits: list[Hit], query: str, text_of: Callable[[Hit], str], model: "RelevanceModel"
) -> list[Hit]:
    best = hits[:MAX_RERANKED]
    judged = model.judge(query, [_in_words(hit, text_of(hit)) for hit in best])
    judged += [min(judged, default=0)] * (len(hits) - len(best))
    power = ranking.SCORE_POWER * MODEL_WEIGHT
    return ranking.in_order(
        [
            hit._replace(score=hit.score * exp(power * cosine))
            for hit, cosine in zip(hits, judged, strict=True)
        ]
    )


def _in_words(hit: Hit, text: str) -> str:
    above = " ".join(hit.trail.split(" › ")[-2:])
    return outline.plain(f"{above} {hit.definition_in(text)[:80]} {text[hit.start : hit.end].lstrip('# ')}")
