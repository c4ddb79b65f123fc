"""Keeps a part of a list of records with its own link, and apart from the link of its neighbour."""

import bisect
import re
from collections import Counter

from aget.reading.matches import Span
from aget.reading.outline import Section

MAX_RECORD_BLOCKS = 8

_LINK_ALONE = re.compile(r"[*_]*+\[(?P<label>[^\[\]\n]{1,300})\]\(\S+\)[*_]*+[^\n\[.]{0,40}")
_ITEM_WITH_LINK = re.compile(r"(?:[-*+]|\d{1,9}[.)]) [*_]*+\[[^\n]{1,400}?\]\(\S+\)[*_]*+")


class Entries:
    """A link on a line of its own is a record's title. One whose label repeats, as "More" does, ends it."""

    def __init__(self, text: str, section: Section) -> None:
        self._text, self._blocks = text, section.blocks
        self._starts = [block.start for block in section.blocks]
        found = ((n, _LINK_ALONE.fullmatch(text, b.start, b.end)) for n, b in enumerate(section.blocks))
        labels = {number: link["label"] for number, link in found if link}
        uses = Counter(labels.values())
        self._titles = {number for number, label in labels.items() if uses[label] == 1 and len(labels) > 1}
        self._endings = {number for number, label in labels.items() if uses[label] > 1}

    def completed(self, start: int, end: int) -> list[Span]:
        """The span without a neighbour's link at its edges, and the links of the records that it cuts."""
        blocks = self._blocks
        first, last = (bisect.bisect_right(self._starts, offset) - 1 for offset in (start, end - 1))
        if first < last and first in self._endings:
            first += 1
            start = blocks[first].start
        if first < last < len(blocks) - 1 and self._opens_next(last):
            last -= 1
            end = blocks[last].end
        return [*self._title(first), (start, end), *self._ending(last)]

    def _opens_next(self, number: int) -> bool:
        block, following = self._blocks[number : number + 2]
        if self._text[following.start] == " " and _ITEM_WITH_LINK.fullmatch(
            self._text, block.start, block.end
        ):
            return True
        return number in self._titles and number + 1 not in self._titles

    def _title(self, first: int) -> list[Span]:
        is_in_item = True
        for number in range(first, max(-1, first - MAX_RECORD_BLOCKS), -1):
            block = self._blocks[number]
            if number in self._titles:
                return [(block.start, block.end)]
            if number < first and number in self._endings:
                break
            if is_in_item and (item := _ITEM_WITH_LINK.match(self._text, block.start, block.end)):
                return [item.span()]
            is_in_item = is_in_item and self._text[block.start] == " "
        return []

    def _ending(self, last: int) -> list[Span]:
        for number in range(last, last + MAX_RECORD_BLOCKS):
            if number in self._titles:
                break
            if number in self._endings:
                return [(self._blocks[number].start, self._blocks[number].end)]
        return []
