"""Divides a section into passages, so that one good paragraph is not drowned by the rest."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from aget.query import outline
from aget.query.outline import Block, Section

PASSAGE_CHARS = 700

_DEFINITION = re.compile(r"[ >]*(?:- )?(?:\*\*|<b>)[^\n]*(?:\*\*|</b>)$|`[^`\n]+`$")


class Passage(NamedTuple):
    start: int
    end: int
    # The signature or bold term that the passage, or the one that it continues, explains.
    definition: Block | None


def passages(text: str, section: Section) -> Iterator[Passage]:
    start, end, size, definition = section.start, section.start, 0, None
    for block in _pieces(text, section.blocks):
        words = outline.without_link_targets(text[block.start : block.end])
        defines = not block.level and _DEFINITION.match(words)
        # A short code sample stays with the sentence that introduces it.
        room = 2 * PASSAGE_CHARS if block.fence else PASSAGE_CHARS
        if size and (defines or size + len(words) > room):
            yield Passage(start, end, definition)
            start, size = block.start, 0
        definition = block if defines else definition
        end, size = block.end, size + (0 if block.level or defines else len(words))
    yield Passage(start, end, definition)


def _pieces(text: str, blocks: list[Block]) -> Iterator[Block]:
    """Long tables, lists and code blocks, in runs of lines."""
    for block in blocks:
        start = block.start
        while block.end - start > 3 * PASSAGE_CHARS:
            cuts = (
                text.find(gap, start + PASSAGE_CHARS, start + 3 * PASSAGE_CHARS) for gap in ("\n", ". ", " ")
            )
            end = next((cut + 1 for cut in cuts if cut > 0), start + 2 * PASSAGE_CHARS)
            if block.end - end < PASSAGE_CHARS // 4:
                break
            yield block._replace(start=start, end=end)
            start = end
        yield block._replace(start=start)
