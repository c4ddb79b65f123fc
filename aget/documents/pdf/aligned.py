"""Builds a table from lines whose cells line up, or declines where the grid is in doubt."""

import re
from bisect import bisect_left
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from aget.documents.pdf.drawing import SNAP, Area, Drawing, Rule
from aget.documents.pdf.grid import (
    LIST_MARK,
    Cell,
    Table,
    is_chart,
    is_figure,
    middle,
    split,
    table_of,
    text_of,
)
from aget.documents.pdf.rows import INTERLEAVED, Slots, rows_of
from aget.documents.pdf.text import Phrase, TextLine

MIN_ROWS = 3
MAX_HEADER_LINES = 6
MAX_COLUMNS = 100
MIN_FILLED = 0.35  # of the places in the grid
MAX_STRADDLING = 0.2  # of the rows
FULL_RULE = 0.85  # of the table's width
# In ems:
MIN_CELL_GAP = 0.45
RULE_REACH = 2
MAX_WRAP_STEP = 1.45
PROSE_WIDTH = 14

_PAGE = re.compile(r"[0-9]{1,4}|[ivx]{1,5}")
_SECTION = re.compile(r"(?:\d+|[A-Z])(?:\.\d+)+\.?\s.*\s\d+")


@dataclass
class _Column:
    left: float
    right: float
    lines: set[int]


def aligned_table(lines: list[TextLine], first: int, drawing: Drawing) -> tuple[Table, range] | None:
    """A table and the lines that it takes. Those before `first` may be headings, and the last notes."""
    rows = [index for index, line in enumerate(lines) if index >= first and len(line.phrases) > 1]
    if len(rows) < 2 or max(len(line.phrases) for line in lines) > MAX_COLUMNS:
        return None
    left, right = min(lines[row].left for row in rows), max(lines[row].right for row in rows)
    area = Area(left, lines[first].baseline, right, lines[rows[-1]].baseline)
    ruled, shaded = _crossed(lines, drawing.across, area), _crossed(lines, drawing.shades, area)
    top = _top(lines, first, ruled | shaded)
    end = min((index for index in ruled if index > rows[-1]), default=len(lines))
    lines = lines[top:end]
    breaks = {index - top for index in ruled | shaded if top < index < end}
    depth = _header_lines(lines, first - top, breaks)
    columns = _columns(lines[: rows[-1] - top + 1], depth)
    if len(columns) < 2 or is_chart(area, drawing):
        return None
    grid = _Grid(columns, lines)
    header = grid.header(depth, drawing.across)
    body = grid.body(depth, breaks)
    while body and len({column for line in body[-1] for column in line}) < 2:
        body.pop()
    if not body or not grid.is_sure(body, is_ruled=len(ruled) > 1):
        return None
    cells = header + grid.cells(body, max(cell.rows.stop for cell in header))
    return table_of(cells), range(top, top + depth + sum(map(len, body)))


def _crossed(lines: list[TextLine], rules: list[Rule], area: Area) -> set[int]:
    """The lines that have a rule of the table's width above them. One past the last counts too."""
    middles, reach = [middle(line) for line in lines], RULE_REACH * lines[0].size
    return {
        bisect_left(middles, rule.at)
        for rule in rules
        if middles[0] - reach < rule.at < middles[-1] + reach
        and min(rule.end, area.right) - max(rule.start, area.left) > FULL_RULE * (area.right - area.left)
    }


def _top(lines: list[TextLine], first: int, ruled: set[int]) -> int:
    stub = min((line.phrases[0] for line in lines[first:] if line.phrases[1:]), key=lambda cell: cell.left)
    top = first
    while top and top not in ruled:
        line, below = lines[top - 1], lines[top]
        is_centred = below.baseline - line.baseline < INTERLEAVED * line.size
        is_heading = line.left > stub.right and (
            len(lines[first + 1].phrases) > 2 or min(ruled, default=top) < top
        )
        if not is_centred and not is_heading:
            break
        top -= 1
    return top


def _header_lines(lines: list[TextLine], first: int, breaks: set[int]) -> int:
    limit = min(MAX_HEADER_LINES, len(lines) - 1)

    def is_data(line: TextLine) -> bool:
        return is_figure(line.phrases[1:][-1:]) and line.left < min(other.left for other in lines) + line.size

    depth = min((index for index in breaks if index > first), default=len(lines))
    if (
        depth <= min(limit, len(lines) - depth + 2)
        and not any(map(is_data, lines[first + 1 : depth]))
        and (len(lines[depth - 1].phrases) >= len(lines[depth].phrases) or not lines[depth].bold)
    ):
        return depth
    depth = first + 1
    while depth < limit:
        above, line = lines[depth - 1], lines[depth]
        is_centred = line.baseline - above.baseline < INTERLEAVED * line.size
        is_label = len(line.phrases) == 1 and line.baseline - above.baseline > 1.3 * line.size
        is_wrapped = (
            len(line.phrases) == 1
            and line.baseline - above.baseline < MAX_WRAP_STEP * line.size
            and line.left > lines[first].phrases[0].right
            and not is_figure(line.phrases)
        )
        if not (is_centred or is_wrapped) and not (
            lines[first].bold and line.bold and not is_label and not is_data(line)
        ):
            break
        depth += 1
    return depth


def _columns(lines: list[TextLine], depth: int) -> list[_Column]:
    """The fullest rows set the columns, so that a cell which spans several does not join them."""
    columns: list[_Column] = []
    for index in sorted(range(len(lines)), key=lambda index: (-len(lines[index].phrases), -index)):
        for cell in lines[index].phrases:
            touched = [c for c in columns if c.left < cell.right and cell.left < c.right]
            if len(touched) == 1 and (index >= depth - 1 or max(touched[0].lines) < depth):
                column = touched[0]
                column.left, column.right = min(column.left, cell.left), max(column.right, cell.right)
                column.lines.add(index)
            elif not touched and (index >= depth - 1 or len(lines[index].phrases) > len(columns) / 2):
                columns.append(_Column(cell.left, cell.right, {index}))
    columns.sort(key=lambda column: column.left)
    joined = columns[:1]
    for index, column in enumerate(columns[1:], 1):
        last = joined[-1]
        crossing = sum(
            p.left < last.right and column.left < p.right for ln in lines[depth:] for p in ln.phrases
        )
        # A heading may be set left and its figures right.
        is_stub = index == 1 and min(last.lines) >= depth
        heads = not is_stub and any(
            max(a.lines) < depth <= min(b.lines) for a, b in ((last, column), (column, last))
        )
        if heads or crossing > len(column.lines):
            joined[-1] = _Column(last.left, column.right, last.lines | column.lines)
        else:
            joined.append(column)
    return joined


class _Grid:
    def __init__(self, columns: list[_Column], lines: list[TextLine]) -> None:
        self._columns = columns
        self._edges = [(a.right + b.left) / 2 for a, b in pairwise(columns)]
        self._lines = [self._slots(line) for line in lines]

    def _slots(self, line: TextLine) -> Slots:
        slots: Slots = {}
        for phrase in line.phrases:
            for part in split(phrase, self._edges, MIN_CELL_GAP) if self._span(phrase)[1:] else [phrase]:
                slots.setdefault(self._span(part).start, []).append(part)
        return slots

    def _span(self, text: Phrase | Rule) -> range:
        left, right = (text.start, text.end) if isinstance(text, Rule) else (text.left, text.right)
        touched = [index for index, c in enumerate(self._columns) if c.left < right and left < c.right]
        nearest = bisect_left(self._edges, (left + right) / 2)
        return range(touched[0], touched[-1] + 1) if touched else range(nearest, nearest + 1)

    def header(self, depth: int, rules: list[Rule]) -> list[Cell]:
        """Stacks the headings: text over the same columns is one cell, and over more is the level above."""
        cells: list[Cell] = []
        for index, line in enumerate(self._lines[:depth]):
            spans = {
                column: self._reach(line, column, self._lines[index + 1 : depth], rules) for column in line
            }
            for column, span in spans.items():
                over = [
                    cell
                    for cell in cells
                    if cell.columns.start < span.stop and span.start < cell.columns.stop
                ]
                if over and over[-1].columns == span:
                    over[-1].phrases += line[column]
                else:
                    level = max((cell.rows.stop for cell in over), default=0)
                    cells.append(Cell(range(level, level + 1), span, list(line[column])))
        bottom = max(cell.rows.stop for cell in cells)
        for cell in cells:
            if not any(c.rows.start > cell.rows.start and set(c.columns) & set(cell.columns) for c in cells):
                cell.rows = range(cell.rows.start, bottom)
        return cells

    def _reach(self, line: Slots, column: int, below: list[Slots], rules: list[Rule]) -> range:
        """The columns that a heading stands for: those of the rule under it, or those it is centred on."""
        first, last = line[column][0], line[column][-1]
        start = max((self._span(line[other][-1]).stop for other in line if other < column), default=0)
        stop = min((other for other in line if other > column), default=len(self._columns))
        own = range(column, min(self._span(last).stop, stop))
        if not below:
            return own
        floor = max(cell[0].baseline for cell in below[0].values())
        for rule in rules:
            if (
                first.baseline < rule.at < floor
                and rule.start - SNAP < first.left < last.right < rule.end + SNAP
            ):
                span = self._span(rule)
                if max(start, 1) <= span.start <= column and span.stop <= stop:
                    return span
        named = {other for lower in below for other in lower}
        if len(line) >= len(named) or not column:
            return own

        def offset(span: range) -> float:
            ends = self._columns[span.start].left + self._columns[span[-1]].right
            return abs(ends - first.left - last.right) / 2

        cell = self._columns[column]
        if len(own) == 1 and min(offset(own), abs(cell.left - first.left), abs(cell.right - last.right)) < 1:
            return own
        lefts, rights = range(min(max(start, 1), column), column + 1), range(own.stop, stop + 1)
        spans = [range(a, b) for a in lefts for b in rights if named.issuperset(range(a, b))]
        return min(spans, key=lambda span: (offset(span) // (1.5 * first.size), -len(span)), default=own)

    def body(self, depth: int, breaks: set[int]) -> list[list[Slots]]:
        lines = self._lines[depth:]
        if not lines:
            return []
        widths = {index: column.right - column.left for index, column in enumerate(self._columns)}
        rows: list[list[Slots]] = []
        bands = [
            lines[a - depth : b - depth]
            for a, b in pairwise([depth, *sorted(i for i in breaks if i > depth), len(self._lines)])
        ]
        for band in bands:
            found = rows_of(band, widths)
            whole = sum(2 * len(line) > len(widths) and any(map(is_figure, line.values())) for line in band)
            labels = sum(len({0, 1}.intersection(c for line in row for c in line)) == 2 for row in found)
            # Where every row is ruled off, the rules alone decide.
            rows += [band] if len(bands) > 2 and whole < 2 and labels < 3 else found
        return rows

    def cells(self, rows: list[list[Slots]], first: int) -> list[Cell]:
        cells = []
        for number, row in enumerate(rows, first):
            starts = sorted({column for line in row for column in line})
            for column, limit in pairwise([*starts, len(self._columns)]):
                phrases = [phrase for line in row for phrase in line.get(column, [])]
                stop = min(max(self._span(phrase).stop for phrase in phrases), limit)
                cells.append(Cell(range(number, number + 1), range(column, stop), phrases))
        return cells

    def is_sure(self, body: list[list[Slots]], is_ruled: bool) -> bool:
        cells, width = self.cells(body, 0), len(self._columns)
        counts = Counter(cell.rows.start for cell in cells)
        shared = sum(count > 1 for count in counts.values())
        if shared + 1 < MIN_ROWS - (is_ruled and width > 2) or 2 * shared < len(body):
            return False
        straddling = {cell.rows.start for cell in cells if cell.columns[1:] and counts[cell.rows.start] > 1}
        if len(straddling) > MAX_STRADDLING * len(body) or len(cells) < MIN_FILLED * width * len(body):
            return False
        if is_ruled and width > 2:
            return True
        lines = [[p for cell in line.values() for p in cell] for line in self._lines]
        rows = [line for line in lines if line[1:]]
        is_code = 2 * sum(all(w.monospaced for p in row for w in p.words) for row in rows) > len(rows)
        is_code = is_code or all(word.monospaced for phrase in lines[0] for word in phrase.words)
        is_contents = width < 4 and _is_contents(rows)
        is_list = width == 2 and 2 * sum(bool(LIST_MARK.fullmatch(text_of(row[:1]))) for row in rows) > len(
            rows
        )
        is_prose = all(c.right - c.left > PROSE_WIDTH * rows[0][0].size for c in self._columns) and not any(
            is_figure(cell.phrases) for cell in cells
        )
        # A column with one entry may be a stray label, as in a chart or a formula.
        is_scattered = 3 * sum(len(column.lines) < 2 for column in self._columns) > width
        is_axis = width == 2 and _is_scale([text_of(row[:1]) for row in rows])
        # One word in the margin of every line, as a manual marks its definitions.
        is_tagged = width == 2 and len({text_of(row[-1:]) for row in rows}) == 1
        if len(rows) < MIN_ROWS or is_tagged:
            return False
        if is_code or is_contents or is_list or is_axis or is_scattered:
            return False
        return not is_prose or (is_ruled and len(body) > MIN_ROWS)


def _is_contents(rows: list[list[Phrase]]) -> bool:
    """Whether the rows are numbered sections, or titles with rising page numbers and no header."""
    if 3 * sum(bool(_SECTION.fullmatch(text_of(row))) for row in rows) > len(rows):
        return True
    ends = [text_of(row[-1:]) for row in rows]
    if not all(map(_PAGE.fullmatch, ends)) or any(is_figure(row[-2:-1]) for row in rows):
        return False
    pages = [int(end) for end in ends if end.isdigit()]
    return len(pages) > MIN_ROWS and pages == sorted(pages)


def _is_scale(labels: list[str]) -> bool:
    """Whether the labels fall in equal steps, as on a chart's axis."""
    digits = [re.sub(r"[%,. ]", "", label) for label in labels]
    if not all(re.fullmatch(r"-?\d{1,12}", label) for label in digits):
        return False
    steps = {int(a) - int(b) for a, b in pairwise(digits)}
    return len(steps) == 1 and steps.pop() > 0
