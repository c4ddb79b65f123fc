"""Finds the block that is the page's title."""

from aget.html.main_content.blocks import Box, PageBoxes
from aget.html.main_content.lexicon import text_words

# An h1 is the title unless another heading is much more like the `title` element.
_H1_LEAD = 0.5
_MIN_LIKENESS = 0.5


def find_title(page: PageBoxes, title: str | None) -> int | None:
    wanted = set(text_words(title or ""))

    def rank(index: int) -> float:
        block = page.blocks[index]
        words = text_words(block.text)
        likeness = 2 * len(wanted.intersection(words)) / (len(wanted) + len(words) or 1)
        return likeness + _H1_LEAD * (block.tag == "h1")

    candidates = (index for index, block in enumerate(page.blocks) if _may_be_title(block))
    best = max(candidates, key=rank, default=None)
    if best is not None and rank(best) >= _MIN_LIKENESS:
        return best
    # A page without such headings may still show the words that its `title` begins with.
    shown = (block for block in page.blocks if _begins(title or "", block))
    return next((block.first for block in shown), None)


def _begins(title: str, block: Box) -> bool:
    return not block.links and len(block.text) > _MIN_LIKENESS * len(title) and title.startswith(block.text)


def _may_be_title(block: Box) -> bool:
    return block.tag in ("h1", "h2") or (block.classes == "title" and not block.links)
