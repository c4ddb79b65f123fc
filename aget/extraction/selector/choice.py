"""Turns each block's chance into a choice, so that the structure of the content survives."""

from itertools import accumulate
from operator import mul

from aget.extraction.selector.blocks import Box, Page
from aget.extraction.tree import HEADINGS

_LIST_TAGS = frozenset(("ul", "ol", "dl"))
_UNIT_TAGS = _LIST_TAGS | {"table", "blockquote"}
_UNIT_TEXT_TAGS = frozenset(("li", "dt", "dd", "p", "pre", "td", "th", "caption", "blockquote"))
P = dict(cap=0.5, fill=0.9, mass=0.97, head=1, units=1, gap=1)


def choose(page: Page, chances: list[float], title_block: int) -> list[bool]:
    """For each block, whether it stays."""
    sizes = [block.size for block in page.blocks]
    if P["units"]:
        chances = _level_units(page, chances, sizes)
    cut = _best_cut(chances, sizes)
    kept = [chance >= cut for chance in chances]
    if P["head"]:
        _keep_headings(page, kept)
        if page.blocks[title_block].tag == "h1":
            kept[title_block] = True
    return kept


def _best_cut(chances: list[float], sizes: list[int]) -> float:
    """The cut with the highest expected F1. It always keeps something, however poor the page."""
    expected = sum(map(mul, chances, sizes))
    found = taken = best = 0.0
    for chance, size in sorted(zip(chances, sizes, strict=True), reverse=True):
        found += chance * size
        taken += size
        best = max(best, found / (taken + expected))
    return min(best * P.get("k", 1), max(chances))


def _level_units(page: Page, chances: list[float], sizes: list[int]) -> list[float]:
    masses, totals = [0, *accumulate(map(mul, chances, sizes))], [0, *accumulate(sizes)]
    odd = [0, *accumulate(block.tag not in _UNIT_TEXT_TAGS for block in page.blocks)]
    levelled, done = list(chances), 0
    for box in page.boxes:
        first, last = box.first, box.last
        if box.tag in _UNIT_TAGS and done <= first < last and odd[first] == odd[last]:
            levelled[first:last] = [(masses[last] - masses[first]) / (totals[last] - totals[first])] * (
                last - first
            )
            done = last
    return levelled


def _keep_headings(page: Page, kept: list[bool]) -> None:
    for index in reversed(range(len(kept) - 1)):
        if page.blocks[index].tag in HEADINGS and kept[index + 1]:
            kept[index] = True
