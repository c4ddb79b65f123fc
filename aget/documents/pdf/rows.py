"""Tells a table's next row from the next line of a wrapped cell, where no rule does."""

from itertools import pairwise
from statistics import median

from aget.documents.pdf.grid import is_figure
from aget.documents.pdf.text import UNSPACED_SCRIPT, Phrase

# In ems:
INTERLEAVED = 0.9  # Lines this close belong to cells that are centred on one another.
MAX_LEADING = 1.7
PADDING = 0.12
SPACE = 0.6

# The phrases of one line, by column.
Slots = dict[int, list[Phrase]]


def rows_of(lines: list[Slots], widths: dict[int, float]) -> list[list[Slots]]:
    steps = [_step(above, line) for above, line in pairwise(lines)]
    leading = min((step for step in steps if step >= INTERLEAVED), default=0)
    most = max(map(len, lines))
    starts = [step for step, line in zip(steps, lines[1:], strict=True) if len(line) == most]
    is_padded = bool(starts) and not INTERLEAVED <= median(starts) < leading + PADDING
    rows, last = [[lines[0]]], dict(lines[0])
    for step, line in zip(steps, lines[1:], strict=True):
        is_tight = step < min(leading + PADDING, MAX_LEADING)
        if step < INTERLEAVED or (is_tight and _continues(last, line, widths, is_padded)):
            rows[-1].append(line)
            last |= line
        else:
            rows.append([line])
            last = dict(line)
    return rows


def _step(above: Slots, line: Slots) -> float:
    first, second = (
        max((cell[0] for cell in slots.values()), key=lambda p: p.size) for slots in (above, line)
    )
    return (second.baseline - first.baseline) / max(first.size, second.size)


def _continues(last: Slots, line: Slots, widths: dict[int, float], is_padded: bool) -> bool:
    shared = [column for column in line if column in last]
    if not shared or any(is_figure(last[column]) and is_figure(line[column]) for column in shared):
        return False
    if is_padded and (len(line) < len(last) or len(shared) < len(line)):
        return True
    if not all(_is_full(last[column], line[column], widths[column]) for column in shared):
        return False
    if is_padded or (min(line) > min(last) and len(line) == 1):
        return True
    if any(last[column][-1].words[-1].bold != line[column][0].words[0].bold for column in shared):
        return False
    # Words in lower case go on from above, unless all the cells of their column begin so.
    return all(_is_lower(line[column]) for column in shared) and (
        len(line) != len(last) or not any(_is_lower(last[column]) for column in shared)
    )


def _is_lower(cell: list[Phrase]) -> bool:
    word = cell[0].words[0]
    return not word.monospaced and (word.text[0].islower() or word.text[0] == "(")


def _is_full(above: list[Phrase], below: list[Phrase], width: float) -> bool:
    """Whether the next word would not have fitted on the line above."""
    word = below[0].words[0]
    needed = word.size if UNSPACED_SCRIPT.match(word.text) else word.right - word.left
    return above[-1].right - above[0].left + needed + SPACE * word.size > width
