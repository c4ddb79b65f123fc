"""Tells which blocks are headings, and how they rank."""

import re

from aget.documents.pdf.blocks import LEADER, SIZE_TOLERANCE, BlockKind, TextBlock, cells_of

# Times the body's size:
LARGE = 1.15
SLIGHTLY_LARGER = 1.05
MAX_LINES = 3
DEEPEST = 4
# In characters:
MAX_LENGTH = 200
MAX_SHORT_LENGTH = 80
MAX_LEAD_IN_LENGTH = 50
MIN_PROSE_LENGTH = 60
# In ems, between baselines:
MIN_STEP_ABOVE = 1.5
MIN_STEP_UNDER_HEADER = 4

CAPTION = re.compile(
    r"(?i:fig(?:ure|ura)?|tab(?:le|la|leau|elle)?|abb(?:ildung)?|chart|graph|diagram|[图表図])"
    r"(?:\.? ?(?:[A-Z][.-]?)?\d|\.? [IVX]+\b| ?:)|(?i:sources?|notes?) ?: ?\S"
)
_NUMBER = re.compile(r"(?:(?:\d{1,2}|[A-Z])(?P<parts>(?:\.\d{1,2})+)\.?|[IVX]+\.|(?P<letter>[A-Z])\.) ")
_CHAPTER = re.compile(r"(?i:chapter|part|section|appendix) (?:\d+|[IVX]+|[A-Z])[.:]?|\d{1,2}")
_ENTRY = re.compile(r"[^\d].*[^\d] (?:\d{1,4}|[ivx]+)|[\d.]+ \D+ \d{1,4}")
_LETTERS = re.compile(r"[^\W\d_].*[^\W\d_]")


def with_headings(blocks: list[TextBlock], body_size: float) -> list[TextBlock]:
    """Works up the page, because what follows a line tells whether it heads anything."""
    # Where tables or notes fill a page, its paragraphs are larger than most of its text.
    sizes = [
        b.lines[1].size for b in blocks if b.kind is BlockKind.PARAGRAPH and len(b.lines) > MAX_LINES + 1
    ]
    prose_size = max([body_size, *sizes])
    found: list[TextBlock] = []
    for index, block in reversed(list(enumerate(blocks))):
        above, below = blocks[index - 1] if index else None, found[-1] if found else None
        if _is_heading(block, above, below, body_size, prose_size):
            block.kind = BlockKind.HEADING
            if below and _is_rest_of(block, below):
                block.lines += found.pop().lines
        found.append(block)
    return found[::-1]


def levels_of(headings: list[TextBlock]) -> dict[int, int]:
    """The level of each heading, by its id. Size decides, and then the depth of the section's number."""
    # A heading without a number ranks with the highest numbered ones of its size.
    highest: dict[int, int] = {}
    for block in headings:
        if block.text[0].isdigit() or _NUMBER.match(block.text):
            highest[_size(block)] = min(highest.get(_size(block), DEEPEST), _depth(block.text))
    ranks = {id(b): (-_size(b), max(_depth(b.text), highest.get(_size(b), 0))) for b in headings}
    levels = {rank: level for level, rank in enumerate(sorted(set(ranks.values())), 1)}
    return {key: min(levels[rank], DEEPEST) for key, rank in ranks.items()}


def _size(block: TextBlock) -> int:
    return round(block.lines[0].size)


def _depth(text: str) -> int:
    number = _NUMBER.match(text)
    return (number["parts"] or "").count(".") + bool(number["letter"]) if number else 0


def _is_heading(
    block: TextBlock, above: TextBlock | None, below: TextBlock | None, body_size: float, prose_size: float
) -> bool:
    if block.kind in (BlockKind.CODE, BlockKind.TABLE) or len(block.lines) > MAX_LINES:
        return False
    first, text = block.lines[0], block.text
    points = min(first.size, first.words[0].size)
    if points < (1 - SIZE_TOLERANCE) * body_size or len(text) > MAX_LENGTH:
        return False
    size = points / prose_size
    if _CHAPTER.fullmatch(text) and below and below.kind is BlockKind.HEADING:
        return size >= LARGE or not text.isdigit()
    if not _is_one_title(block) or (above and below and _is_aside(block, above, below)):
        return False
    if size >= LARGE:
        return text[-1] != "." or len(text) <= MAX_SHORT_LENGTH
    if not above and below and points < body_size and _step(block, below) > MIN_STEP_UNDER_HEADER:
        return False
    is_numbered = bool(_NUMBER.match(text))
    if text[0].islower() or text[-1] in ".,;" or len(text) > MAX_SHORT_LENGTH * (1 + is_numbered):
        return False
    if text[-1] == ":" and (len(text) > MAX_LEAD_IN_LENGTH or not below):
        return False
    if block.kind is BlockKind.ROWS and not (is_numbered or text[0].isdigit()):
        return False
    if all(line.bold for line in block.lines):
        return True
    # Type that is much like the body's needs room above it, and text below.
    is_marked = is_numbered or _is_in_capitals(text) or size >= SLIGHTLY_LARGER
    has_room = not above or not 0 <= _step(above, block) < MIN_STEP_ABOVE
    return is_marked and text[-1] != ":" and has_room and _begins_section(below)


def _is_one_title(block: TextBlock) -> bool:
    """Whether the text could be a title, as a caption, a bullet or a row cannot."""
    text = block.text
    if CAPTION.match(text) or LEADER.search(text) or not _LETTERS.search(text):
        return False
    if block.kind is BlockKind.ROWS and (block.lines[1:] or text[-1].isdigit()):
        return False
    return block.kind is BlockKind.PARAGRAPH or (text[0].isalnum() and len(cells_of(block.lines[0])) <= 2)


def _is_in_capitals(text: str) -> bool:
    """A formula may have capitals only, but has no long word."""
    return text.isupper() and "=" not in text and any(len(w) > 4 and w.isalpha() for w in text.split())


def _is_aside(block: TextBlock, above: TextBlock, below: TextBlock) -> bool:
    """Whether the text is a title's authors or date, the end of a caption, or in a table of contents."""
    if 0 < _step(above, block) < MIN_STEP_ABOVE and not above.lines[1:] and CAPTION.match(above.text):
        return True
    if all(
        other.kind is BlockKind.ROWS and _ENTRY.fullmatch(other.lines[0].text) for other in (above, below)
    ):
        return True
    first, text = block.lines[0], block.text
    if above.lines[0].size < LARGE * first.size or text[0].isdigit() or _NUMBER.match(text):
        return False
    names = re.split(r",? and |, ", text)
    if len(names) > 2 and all(name[:1].isupper() and " " in name for name in names):
        return True
    title = above.lines[-1]
    is_centred = abs(title.left + title.right - first.left - first.right) < first.size
    return (
        is_centred
        and not first.bold
        and below.kind is BlockKind.PARAGRAPH
        and len(below.text) < MIN_PROSE_LENGTH
    )


def _is_rest_of(heading: TextBlock, below: TextBlock) -> bool:
    """A title is often broken before its line is full."""
    last, line = heading.lines[-1], below.lines[0]
    return (
        below.kind is BlockKind.HEADING
        and (last.size, last.bold) == (line.size, line.bold)
        and 0 < _step(heading, below) < MIN_STEP_ABOVE
        and len(heading.lines + below.lines) <= MAX_LINES
        and not (line.text[0].isdigit() or _NUMBER.match(line.text))
    )


def _step(above: TextBlock, below: TextBlock) -> float:
    last, line = above.lines[-1], below.lines[0]
    return (line.baseline - last.baseline) / min(last.size, line.size)


def _begins_section(block: TextBlock | None) -> bool:
    if block is None:
        return False
    if block.kind is BlockKind.HEADING:
        return _depth(block.text) > 0
    is_prose = block.kind in (BlockKind.PARAGRAPH, BlockKind.ITEM) and len(block.text) >= MIN_PROSE_LENGTH
    return is_prose and not (block.text[0].islower() or _NUMBER.match(block.text))
