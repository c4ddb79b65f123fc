"""Cuts a Markdown text to a size, between blocks where it can, and never inside an open fence."""

import re

from aget.query import outline
from aget.query.outline import Block

GAP = "[…]"
# A cut between blocks that would leave more of the room unused than this goes inside the next block.
MAX_UNUSED_SHARE = 0.6

_TABLE_HEAD = re.compile(r"[ >]*\|.*\n[ >]*\|[-:| ]+\n")


def window(text: str, offset: int, max_chars: int | None) -> tuple[str, int | None]:
    """The text from `offset` that fits, and the offset at which to read on, if any is left."""
    blocks = [block for block in outline.blocks(text) if block.end > offset]
    if not blocks:
        return "", None
    start = max(offset, blocks[0].start)
    reopening = _reopening(text, blocks[0]) if start > blocks[0].start else ""
    if max_chars is None or len(reopening) + len(text[start:].rstrip()) <= max_chars:
        return reopening + text[start:].rstrip(), None
    if len(reopening) + len(blocks[0].fence) + 1 >= max_chars:
        return _fragment(text, start, max_chars)
    limit = start + max_chars - len(reopening)
    count = next((n for n, block in enumerate(blocks) if block.end > limit), len(blocks) - 1)
    whole = next((n for n in range(count, 0, -1) if not blocks[n - 1].level), 0)
    if whole and limit - blocks[whole - 1].end <= MAX_UNUSED_SHARE * max_chars:
        return reopening + text[start : blocks[whole - 1].end], blocks[whole].start
    block = blocks[count]
    closing = f"\n{block.fence}" if block.fence else ""
    body = max(start, block.start + len(_reopening(text, block)))
    if limit - len(closing) <= body:
        return (
            (reopening + text[start : blocks[count - 1].end], block.start)
            if count
            else _fragment(text, body, max_chars)
        )
    end, resume = _cut(text, body, limit - len(closing))
    if block.fence and not text[resume : block.end].strip(" >\t\r\n`~"):
        resume = block.end  # Only the closing fence was left.
    return reopening + text[start:end] + closing, resume if text[resume:].strip() else None


def _fragment(text: str, start: int, max_chars: int) -> tuple[str, int]:
    """With no room even for a fence, bare text still makes progress."""
    end, resume = _cut(text, start, start + max_chars)
    return text[start:end].replace("```", "").replace("~~~", ""), resume


def _reopening(text: str, block: Block) -> str:
    """What the rest of a block needs above it: a code block's fence, or a table's header."""
    if block.fence:
        return text[block.start : block.end].partition("\n")[0] + "\n"
    head = _TABLE_HEAD.match(text, block.start, block.end)
    return head[0] if head else ""


def _cut(text: str, start: int, limit: int) -> tuple[int, int]:
    """Where to end and where to resume: at a line, else a sentence, else a word."""
    for gap, kept in (("\n", 0), (". ", 1), (" ", 0)):
        at = text.rfind(gap, start + 1, limit + len(gap) - kept)
        if at > 0 and (gap != ". " or at > (start + limit) // 2):
            return at + kept, at + len(gap)
    return limit, limit
