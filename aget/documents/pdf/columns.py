"""Puts a page's text in reading order, by cutting it along the gutters between columns."""

from collections import Counter
from collections.abc import Iterator
from itertools import groupby, pairwise

from aget.documents.pdf.text import Phrase, TextLine, lines_of

MAX_CUTS = 6
MAX_GUTTERS_TRIED = 8
MIN_COLUMN_LINES = 3
MAX_SIDE_CHANGES = 3
FULL_LINE = 0.75  # of the column's width
PROSE_SHARE = 0.6
TITLE_SIZE = 1.5  # times the text's
# In ems:
MIN_COLUMN_WIDTH = 6
MIN_PROSE_WIDTH = 10
MIN_GUTTER = 0.5
MAX_INDENT = 2
SECTION_GAP = 2


def in_reading_order(phrases: list[Phrase], cuts: int = MAX_CUTS) -> list[list[TextLine]]:
    """The lines of each column, or of each full-width stretch."""
    lines = lines_of(phrases)
    edges = Counter(round(phrase.left) for phrase in phrases)
    margin = min((line.left + MIN_COLUMN_WIDTH * line.size for line in lines), default=0)
    gutters = [edge for edge, count in edges.most_common() if edge > margin and count > 1]
    best: list[list[Phrase]] = []
    most = 0
    for edge in gutters[:MAX_GUTTERS_TRIED] if cuts else []:
        if most == len(phrases):
            break
        parts, gained = _cut(lines, edge)
        if gained > most:
            best, most = parts, gained
    if not best:
        return [lines] if lines else []
    return [column for part in best for column in in_reading_order(part, cuts - 1)]


def _cut(lines: list[TextLine], edge: float) -> tuple[list[list[Phrase]], int]:
    """The lines divided at a column that starts at `edge`, and the number of phrases in columns."""
    parts: list[list[Phrase]] = [[]]
    gained = 0
    for stretch, is_free in _stretches(lines, edge):
        phrases = [phrase for line in stretch for phrase in line.phrases]
        if is_free and len(stretch) >= MIN_COLUMN_LINES:
            left = [p for p in phrases if p.left < edge - MIN_GUTTER * p.size]
            right = [p for p in phrases if p.left >= edge - MIN_GUTTER * p.size]
            if _are_columns(left, right):
                parts += [left, right, []]
                gained += len(phrases)
                continue
        parts[-1] += phrases
    return parts, gained


def _stretches(lines: list[TextLine], edge: float) -> Iterator[tuple[list[TextLine], bool]]:
    """Runs of lines, and whether they leave the gutter free."""

    def crosses(line: TextLine) -> bool:
        return line.left < edge and any(p.left < edge - MIN_GUTTER * p.size < p.right for p in line.phrases)

    for crossing, group in groupby(lines, crosses):
        run = list(group)
        if crossing or len(run) < MIN_COLUMN_LINES:
            yield run, False
        else:
            yield from ((part, True) for part in _trimmed(run, edge))


def _trimmed(run: list[TextLine], edge: float) -> list[list[TextLine]]:
    """Splits off what lies above and below the columns, such as a short title or the next section."""
    breaks = [
        index
        for index, (above, line) in enumerate(pairwise(run), 1)
        if line.baseline - above.baseline > SECTION_GAP * min(above.size, line.size)
    ]
    footer = [run.pop()] if len(run) - 1 in breaks else []
    in_column = [
        index
        for index, line in enumerate(run)
        if any(abs(phrase.left - edge) < MAX_INDENT * phrase.size for phrase in line.phrases)
    ] or [0]
    start = max((index for index in breaks if index <= in_column[0]), default=0)
    end = min((index for index in breaks if index > in_column[-1]), default=len(run))
    # What is drawn before the right column ends is the rest of a longer left column.
    if run[end:] and run[end].phrases[0].drawn < run[in_column[-1]].phrases[-1].drawn:
        end = len(run)
    return [run[:start], run[start:end], run[end:] + footer]


def _are_columns(left: list[Phrase], right: list[Phrase]) -> bool:
    """Tells columns of text, which are read downwards, from those of a table, which is read across."""
    if not left or len(right) < 2:
        return False
    if len(left) < MIN_COLUMN_LINES:  # Only a title beside the text makes so short a column.
        is_title = min(phrase.size for phrase in left) > TITLE_SIZE * max(phrase.size for phrase in right)
        return (
            is_title
            and left[-1].baseline - left[0].baseline < SECTION_GAP * left[0].size
            and _is_prose(right)
        )
    if any(_width(side) < MIN_COLUMN_WIDTH * side[0].size for side in (left, right)):
        return False
    drawn = sorted([(phrase.drawn, 0) for phrase in left] + [(phrase.drawn, 1) for phrase in right])
    changes = sum(a[1] != b[1] for a, b in pairwise(drawn))
    if changes <= MAX_SIDE_CHANGES and changes < len(lines_of(right)):
        return True
    lines, full = lines_of(left), FULL_LINE * _width(left)
    filled = sum(line.right - line.left > full and not line.monospaced for line in lines)
    return filled >= PROSE_SHARE * len(lines) and _is_prose(left) and _is_prose(right)


def _width(phrases: list[Phrase]) -> float:
    return max([phrase.right for phrase in phrases]) - min([phrase.left for phrase in phrases])


def _is_prose(phrases: list[Phrase]) -> bool:
    widths = [(phrase.right - phrase.left) / phrase.size for phrase in phrases]
    return sum(width for width in widths if width >= MIN_PROSE_WIDTH) >= PROSE_SHARE * sum(widths)
