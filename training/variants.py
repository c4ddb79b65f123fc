"""Makes the kinds of page that the corpora have too few of, by cutting blocks from those that they have."""

import copy
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate, compress

from aget.html.main_content.blocks import PageBoxes
from training.examples import Example
from training.roles import comment_labels

_EVERY = 8
_SHORT_SIZES = (400, 800, 1500)
_BLOCKS_AFTER = 12
# Cut short, these would teach that later posts and cards are no content.
_LISTS = ("forum", "listing", "collection", "app")


def variants(examples: list[Example]) -> Iterator[Example]:
    for number, example in enumerate(examples):
        content = [label > 0.5 for label in example.labels]
        if not any(content):
            continue
        size = _SHORT_SIZES[number % len(_SHORT_SIZES)]
        if number % (2 * _EVERY) == 0:
            yield _without_frame(example, content, size)
        if example.kind in _LISTS:
            continue
        if number % _EVERY == 1 or any(comment_labels(example)):
            yield _with_only(example, _within(example, content, size))
        if number % _EVERY in (2, 3, 4):
            yield _with_small_frame(example, content, size)


def _with_small_frame(example: Example, content: list[bool], size: int) -> Example:
    """As on a small site: a short text, and only the clutter that is next to it or at the page's ends."""
    first, last = content.index(True), len(content) - content[::-1].index(True)
    stays = _within(example, content, size)
    near = {0, len(content) - 1, *range(first - 2, last + _BLOCKS_AFTER)}
    return _with_only(example, [stay and at in near for at, stay in enumerate(stays)])


def _without_frame(example: Example, content: list[bool], size: int) -> Example:
    """Else the trees take the end of any page for a footer."""
    stays = _within(example, content, size)
    return _with_only(example, [a and b for a, b in zip(content, stays, strict=True)])


def _within(example: Example, content: list[bool], size: int) -> list[bool]:
    """Cuts the content short, so that comments and teasers outweigh it."""
    sizes = (block.size * wanted for block, wanted in zip(example.page.blocks, content, strict=True))
    return [
        not wanted or before < size
        for wanted, before in zip(content, accumulate(sizes, initial=0), strict=False)
    ]


def _with_only(example: Example, stays: list[bool]) -> Example:
    page = PageBoxes.__new__(PageBoxes)
    page.boxes = list(map(copy.copy, example.page.boxes))
    places = [0, *accumulate(stays)]
    for box in page.boxes:
        if box.size and not stays[box.first]:
            box.text, box.size, box.link_size = "", 0, 0
        box.first, box.last = places[box.first], places[box.last]
    page.blocks = [box for box in page.boxes if box.size]
    page.sizes = [block.size for block in page.blocks]
    return replace(example, page=page, labels=list(compress(example.labels, stays)))
