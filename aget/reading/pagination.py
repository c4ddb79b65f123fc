"""Cuts a Markdown text to a budget of tokens, between blocks where it can, and never inside an open fence."""

import re

from aget.extraction import tokens
from aget.reading import outline
from aget.reading.outline import Block

GAP = "[…]"
# How much of the room a cut may leave unused in order to fall between blocks, lines or sentences.
MAX_UNUSED_SHARE = 0.07
# A small budget may leave this many tokens, so that it need not end in the middle of a sentence.
FEW_TOKENS = 20
# Half a link, table row or line of code is of no use, so more is given up to keep one whole.
MAX_UNUSED_SHARE_FOR_UNIT = 0.3

_TABLE_HEAD = re.compile(r"[ >]*\|.*\n[ >]*\|[-:| ]+\n")
_OPEN_LINK = re.compile(r"!?\[[^\[\]\n]*+(?:\](?:\([^\s)]*+)?)?\Z")
# Between lines, between sentences, and between words.
_GAPS = [re.compile(gap) for gap in (r"\n", r"(?<=[.।؟]) |(?<=[。！？])", r" |(?<=[，、；])")]


def paginate(text: str, offset: int, max_tokens: int | None) -> tuple[str, int | None]:
    """The text from `offset` that fits, and the offset at which to read on, if any is left."""
    blocks = [block for block in outline.blocks(text) if block.end > offset]
    if not blocks:
        return "", None
    start = max(offset, blocks[0].start)
    reopening = head_of(text, blocks[0]) if start > blocks[0].start else ""
    if max_tokens is None:
        return reopening + text[start:].rstrip(), None
    room = max_tokens - tokens.count(reopening)
    limit = tokens.reach(text, start, room)
    if limit >= len(text.rstrip()):
        return reopening + text[start:].rstrip(), None
    if room <= tokens.count(blocks[0].fence) + 1:
        return _fragment(text, start, max_tokens)
    spare = min(0.6, max(MAX_UNUSED_SHARE, FEW_TOKENS / room))
    enough = tokens.reach(text, start, int(room * (1 - spare)))
    count = next((n for n, block in enumerate(blocks) if block.end > limit), len(blocks) - 1)
    whole = next((n for n in range(count, 0, -1) if not blocks[n - 1].level), 0)
    block = blocks[count]
    if whole and (blocks[whole - 1].end >= enough or block.level):
        return reopening + text[start : blocks[whole - 1].end], blocks[whole].start
    closing = f"\n{block.fence}" if block.fence else ""
    head = head_of(text, block)
    body = max(start, block.start + len(head))
    limit = tokens.reach(text, start, room - tokens.count(closing))
    least = tokens.reach(text, start, int(room * (1 - max(spare, MAX_UNUSED_SHARE_FOR_UNIT))))
    unit = _unit_start(text, max(least, block.start), limit, is_lined=bool(head))
    if limit <= body or (count and unit is not None and unit <= body):
        if not count:
            return _fragment(text, body, max_tokens)
        kept = whole or count
        return reopening + text[start : blocks[kept - 1].end], blocks[kept].start
    if unit is not None and unit > body + 1:
        end, resume = unit - text[unit - 1].isspace(), unit
    else:
        end, resume = _cut(text, max(body + 1, min(enough, limit)), limit)
    if block.fence and not text[resume : block.end].strip(" >\t\r\n`~"):
        resume = block.end  # Only the closing fence was left.
    return reopening + text[start:end] + closing, resume if text[resume:].strip() else None


def _fragment(text: str, start: int, max_tokens: int) -> tuple[str, int]:
    """With no room even for a fence, bare text still makes progress."""
    end, resume = _cut(text, start + 1, max(start + 1, tokens.reach(text, start, max_tokens)))
    return text[start:end].replace("```", "").replace("~~~", ""), resume


def head_of(text: str, block: Block) -> str:
    """What the rest of a block needs above it: a code block's fence, or a table's header."""
    if block.fence:
        return text[block.start : block.end].partition("\n")[0] + "\n"
    head = _TABLE_HEAD.match(text, block.start, block.end)
    return head[0] if head else ""


def _unit_start(text: str, least: int, limit: int, is_lined: bool) -> int | None:
    """Where the row, line of code or link begins that a cut at `limit` would split."""
    if is_lined and (line_end := text.rfind("\n", max(0, least - 1), limit + 1)) >= 0:
        return line_end + 1
    link = _OPEN_LINK.search(text, least, limit)
    if not link:
        return None
    # The bullet or emphasis that opens the link goes with it.
    before = text[least : link.start()]
    line, newline, marks = before.rpartition("\n")
    return least + (len(line) + 1 if newline and not marks.strip(" >-+*_") else len(before.rstrip("*_")))


def _cut(text: str, least: int, limit: int) -> tuple[int, int]:
    """Where to end and where to resume: at a line, else a sentence, else a word."""
    for gap in _GAPS:
        found = [match.span() for match in gap.finditer(text, least, limit + 1) if match.start() <= limit]
        for end, resume in reversed(found[-FEW_TOKENS:]):
            if not _OPEN_LINK.search(text, least, end):
                return end, resume
    return limit, limit
