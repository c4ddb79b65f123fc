"""Divides a section into passages, so that one good paragraph is not drowned by the rest."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from aget.reading import outline
from aget.reading.outline import Block, Section

PASSAGE_CHARS = 700

_DEFINITION = re.compile(
    r"[ >]*(?:- )?(?:\*\*|<b>)[^\n]*(?:\*\*|</b>)$|`[^`\n]+`$|`[\w.]+` ?\(.*\)(?: → .*)?$"
)
_SENTENCE = re.compile(r"[ >]*+(?![-*+|] |\d+\. |#|```|~~~).{20}.*?(?:[.:](?:\s|$)|。)", re.DOTALL)


class Passage(NamedTuple):
    start: int
    end: int
    # The signature or bold term that the passage, or the one that it continues, explains.
    definition: Block | None


def passages(text: str, section: Section) -> Iterator[Passage]:
    start, end, size, definition, is_explained = section.start, section.start, 0, None, False
    for block in _pieces(text, section.blocks):
        words = outline.without_link_targets(text[block.start : block.end])
        defines = not block.level and _defines(words, text, block)
        # An example stays with the sentence that introduces it, and parameters with their description.
        room = PASSAGE_CHARS if is_explained and not block.fence else 2 * PASSAGE_CHARS
        if size and (defines or size + len(words) > room):
            yield Passage(start, end, definition)
            start, size, is_explained = block.start, 0, is_explained and not defines
        definition = block if defines else definition
        end, size = block.end, size + (0 if block.level or defines else len(words))
        is_explained = is_explained or (not defines and is_prose(words))
    yield Passage(start, end, definition)


def is_prose(block: str) -> bool:
    return bool(_SENTENCE.match(block))


def _defines(words: str, text: str, block: Block) -> bool:
    """A table's caption, and a line of code that a sentence introduces, only look like definitions."""
    is_caption = text[block.end : block.end + 4].lstrip().startswith("|")
    is_example = words.startswith("`") and text[max(0, block.start - 4) : block.start].rstrip().endswith(":")
    return bool(_DEFINITION.match(words)) and not is_caption and not (is_example and words.endswith(";`"))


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
