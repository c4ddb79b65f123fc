"""Holds what a reader found against the text that the file stores, so that no loss is silent."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator

from aget.documents.office.model import Block, Comment, Note, OfficeDocument, TextRun
from aget.documents.office.writer import paragraphs_of

_EXAMPLES = 5
_WORD = re.compile(r"\S{1,40}")


def missing_text(document: OfficeDocument) -> list[str]:
    """A warning, if a stored character is neither in the document nor known to be hidden."""
    if not document.held:
        return []
    stories = (document.blocks, *document.headers, *document.footers)
    found = " ".join(text for blocks in stories for text in _texts(blocks, set()))
    lacking = Counter(document.held) - Counter(found)
    if not (count := sum(number for sign, number in lacking.items() if not sign.isspace())):
        return []
    words = Counter(_WORD.findall(document.held)) - Counter(_WORD.findall(found))
    examples = [word for word in words if not lacking.keys().isdisjoint(word)][:_EXAMPLES]
    return [f"{count:,} characters of the file's text were not read, as in: {' '.join(examples)}"]


def _texts(blocks: Iterable[Block], seen: set[int]) -> Iterator[str]:
    for paragraph in paragraphs_of(blocks):
        for inline in paragraph.inlines:
            if isinstance(inline, TextRun):
                yield inline.text
            elif isinstance(inline, Note | Comment) and id(inline) not in seen:
                seen.add(id(inline))
                yield from _texts(inline.blocks, seen)
