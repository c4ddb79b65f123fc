"""Groups lines into headings, paragraphs, list items, code and rows."""

import re
from dataclasses import dataclass
from enum import Enum, auto
from itertools import pairwise
from statistics import median

from aget.documents.pdf.grid import Table
from aget.documents.pdf.text import UNSPACED_SCRIPT, TextLine

HEADING_SIZE = 1.15  # times the body's
SIZE_TOLERANCE = 0.1
MAX_HEADING_LINES = 3
MAX_HEADING_LENGTH = 200
MAX_BOLD_HEADING_LENGTH = 80
MIN_WORDS_OF_PROSE = 3
NEARBY_LINES = 3
# In ems:
MAX_JUSTIFIED_SPACE = 3.5
CELL_GAP = 1.5
USUAL_LEADING = 1.2
MAX_LEADING = 2.5
PARAGRAPH_GAP = 0.25
MAX_GAP_IN_CODE = 4
MAX_GAP_BETWEEN_ROWS = 3
INDENT = 0.7
RAGGED_EDGE = 3
MIN_MEASURE = 20

MARKER = re.compile(r"[•◦▪▫■□●○‣⁃∙·*–-]|(?P<number>[0-9]{1,3})[.)]")
LEADER = re.compile(r"(?:\. ?){5}")
_LETTER = re.compile(r"[^\W\d_]")


class BlockKind(Enum):
    HEADING = auto()
    PARAGRAPH = auto()
    ITEM = auto()
    CODE = auto()
    ROWS = auto()
    TABLE = auto()


@dataclass
class TextBlock:
    kind: BlockKind
    lines: list[TextLine]
    table: Table | None = None


def blocks_of(parts: list[list[TextLine] | Table], body_size: float) -> list[TextBlock]:
    blocks: list[TextBlock] = []
    for part in parts:
        if isinstance(part, Table):
            blocks.append(
                TextBlock(BlockKind.TABLE, [line for cell in part.cells for line in cell.lines], part)
            )
            continue
        found = _in_column(part)
        for block in found:
            if _is_heading(block, body_size):
                block.kind = BlockKind.HEADING
        if blocks and _runs_on(blocks[-1], found[0]):
            blocks[-1].lines += found.pop(0).lines
        blocks += found
    return blocks


def cells_of(line: TextLine, gap: float = CELL_GAP) -> list[TextLine]:
    cells = [[line.phrases[0]]]
    gap *= line.size
    if sum(word.text[0].islower() for word in line.words) >= MIN_WORDS_OF_PROSE:
        # Justification widens every space, where a table widens only some.
        spaces = median(b.left - a.right for a, b in pairwise(line.words))
        gap = max(gap, min(2 * spaces, MAX_JUSTIFIED_SPACE * line.size))
    for before, phrase in pairwise(line.phrases):
        if phrase.left - before.right > gap:
            cells.append([])
        cells[-1].append(phrase)
    return [TextLine(cell) for cell in cells]


def _in_column(lines: list[TextLine]) -> list[TextBlock]:
    steps = sorted((b.baseline - a.baseline) / b.size for a, b in pairwise(lines) if a.size == b.size)
    # The lower quartile, because the other steps include the gaps between paragraphs.
    leading = min(steps[len(steps) // 4], MAX_LEADING) if len(steps) >= NEARBY_LINES else USUAL_LEADING
    column_edge = max(line.right for line in lines)
    blocks: list[TextBlock] = []
    for index, line in enumerate(lines):
        kind = _kind(line)
        edge = max(near.right for near in lines[max(index - NEARBY_LINES, 0) : index + NEARBY_LINES])
        edge = max(edge, min(line.left + MIN_MEASURE * line.size, column_edge))
        if blocks and _continues(blocks[-1], line, kind, max(leading, USUAL_LEADING), edge):
            blocks[-1].lines.append(line)
        else:
            blocks.append(TextBlock(kind, [line]))
    return blocks


def _kind(line: TextLine) -> BlockKind:
    if line.monospaced:
        return BlockKind.CODE
    cells = len(cells_of(line)) if len(line.phrases) > 1 else 1
    if len(line.words) > 1 and MARKER.fullmatch(line.words[0].text) and cells <= 2:
        return BlockKind.ITEM
    return BlockKind.ROWS if cells > 1 or LEADER.search(line.text) else BlockKind.PARAGRAPH


def _continues(block: TextBlock, line: TextLine, kind: BlockKind, leading: float, edge: float) -> bool:
    last = block.lines[-1]
    step = (line.baseline - last.baseline) / line.size
    is_close = step < leading + PARAGRAPH_GAP
    if block.kind is BlockKind.CODE:
        is_commented = is_close and line.words[0].monospaced and len(block.lines) > 1
        return is_commented or (kind is BlockKind.CODE and step < MAX_GAP_IN_CODE)
    if block.kind is BlockKind.ROWS:
        is_row = kind is BlockKind.ROWS or (kind is BlockKind.CODE and len(cells_of(line)) > 1)
        return is_row and step < MAX_GAP_BETWEEN_ROWS and _same_size(last, line)
    if is_close and last.text[-1] == "-" and line.text[0].islower():
        return True
    if (
        kind is BlockKind.ITEM
        and block.kind is BlockKind.PARAGRAPH
        and _wraps_before_number(last, line, edge)
    ):
        kind = BlockKind.PARAGRAPH
    if kind in (BlockKind.ROWS, BlockKind.ITEM) or not is_close or not _same_size(last, line):
        return False
    if last.bold != line.bold and not line.text[0].islower():
        return False
    shift = (line.left - last.left) / line.size
    if shift > INDENT and len(block.lines) > 1 and abs(last.left - block.lines[-2].left) < 1:
        return False
    first = line.words[0]
    needed = 0 if UNSPACED_SCRIPT.match(first.text) else first.right - first.left
    # A break is deliberate if the next word would have fitted.
    was_full = last.right + needed + RAGGED_EDGE * line.size > edge
    if kind is BlockKind.CODE or last.bold != line.bold:
        return was_full and shift < INDENT and not last.text.endswith(":")
    return was_full or (line.text[0].islower() and shift < INDENT and last.text[-1] not in ".!?")


def _wraps_before_number(last: TextLine, line: TextLine, edge: float) -> bool:
    return last.text[-1].isalpha() and edge - last.right < line.size and line.left < last.left + 1


def _same_size(a: TextLine, b: TextLine) -> bool:
    return abs(a.size - b.size) <= SIZE_TOLERANCE * a.size or a.monospaced != b.monospaced


def _is_heading(block: TextBlock, body_size: float) -> bool:
    first = block.lines[0]
    if block.kind is BlockKind.CODE or len(block.lines) > (
        1 if block.kind is BlockKind.ROWS else MAX_HEADING_LINES
    ):
        return False
    text = " ".join(line.text for line in block.lines)
    if len(text) > MAX_HEADING_LENGTH or LEADER.search(text) or len(_LETTER.findall(text)) < 2:
        return False
    if block.kind is not BlockKind.PARAGRAPH and (len(cells_of(first)) > 2 or not text[0].isalnum()):
        return False
    if block.kind is BlockKind.ROWS and text[-1].isdigit():  # An entry in a table of contents.
        return False
    if min(word.size for word in (first, first.words[0])) >= HEADING_SIZE * body_size:
        return True
    return (
        all(line.bold for line in block.lines)
        and first.size >= (1 - SIZE_TOLERANCE) * body_size
        and (block.kind is not BlockKind.ROWS or text[0].isdigit())
        and len(text) <= MAX_BOLD_HEADING_LENGTH
        and text[-1] not in ".,;:"
    )


def _runs_on(before: TextBlock, block: TextBlock) -> bool:
    """Whether a sentence goes on from the foot of one column to the head of the next."""
    last, line = before.lines[-1], block.lines[0]
    return (
        before.kind in (BlockKind.PARAGRAPH, BlockKind.ITEM)
        and block.kind is BlockKind.PARAGRAPH
        and _same_size(last, line)
        and last.text[-1] not in ".!?:。！？"
        and (line.text[0].islower() or bool(UNSPACED_SCRIPT.match(line.text)))
    )
