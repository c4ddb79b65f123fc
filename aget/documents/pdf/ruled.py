"""Finds the tables whose columns are divided by drawn lines."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise, product

from aget.documents.pdf.blocks import cells_of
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
    within,
)
from aget.documents.pdf.rows import Slots, rows_of
from aget.documents.pdf.text import Phrase, lines_of

MAX_PLACES = 20_000
MIN_FILLED = 0.2  # of the places in the grid
MAX_UNDIVIDED = 0.3  # of the lines
MAX_LINES_IN_A_BOX = 20
MIN_UNRULED_ROWS = 4
MAX_HEADER_HEIGHT = 60  # points

_Place = tuple[int, int]


def ruled_tables(phrases: list[Phrase], drawing: Drawing) -> Iterator[Table]:
    for across, down in _meshes(drawing):
        mesh = _Mesh(across, down, drawing.shades)
        inside = within(mesh.area, phrases)
        if inside and not is_chart(mesh.area, drawing) and (table := mesh.table(inside)):
            phrases = table.leaves(phrases)
            yield table


def _meshes(drawing: Drawing) -> list[tuple[list[Rule], list[Rule]]]:
    """The sets of rules that touch one another, smallest first."""
    meshes: list[tuple[set[Rule], list[Rule]]] = []
    levels = [rule.at for rule in drawing.across]
    for upright in drawing.down:
        near = drawing.across[
            bisect_left(levels, upright.start - SNAP) : bisect_right(levels, upright.end + SNAP)
        ]
        across, down = (
            {rule for rule in near if rule.start - SNAP <= upright.at <= rule.end + SNAP},
            [upright],
        )
        if across:
            for mesh in [mesh for mesh in meshes if not across.isdisjoint(mesh[0])]:
                meshes.remove(mesh)
                across |= mesh[0]
                down += mesh[1]
            meshes.append((across, down))
    return sorted(
        ((list(across), down) for across, down in meshes),
        key=lambda mesh: max(rule.end - rule.start for rule in mesh[0]),
    )


class _Mesh:
    def __init__(self, across: list[Rule], down: list[Rule], shades: list[Rule]) -> None:
        self._xs, self._ys = xs, ys = _edges(down, across), _edges(across, down)
        # A shaded header often has no lines of its own.
        wide = [rule for rule in shades if abs(rule.start - xs[0]) + abs(rule.end - xs[-1]) < 2 * SNAP]
        above = [rule.at for rule in wide if SNAP < ys[0] - rule.at < MAX_HEADER_HEIGHT]
        if above and any(abs(rule.at - ys[0]) <= SNAP for rule in wide):
            across = [*across, Rule(ys[0], xs[0], xs[-1])]
            ys.insert(0, above[-1])
        self.area = Area(xs[0], ys[0], xs[-1], ys[-1])
        self._floors, self._walls = _drawn(across, ys, xs), _drawn(down, xs, ys)

    def table(self, phrases: list[Phrase]) -> Table | None:
        if len(self._xs) < 3 or len(self._xs) * len(self._ys) > MAX_PLACES:
            return None
        cells = _without_captions(self._cells(phrases))
        if not cells or _has_undrawn_columns(cells):
            return None
        table = table_of(_with_undrawn_rows(cells))
        return table if _is_plausible(table) else None

    def _place(self, phrase: Phrase, x: float | None = None) -> _Place:
        x = (phrase.left + phrase.right) / 2 if x is None else x
        return _between(self._ys, middle(phrase)), _between(self._xs, x)

    def _cells(self, phrases: list[Phrase]) -> list[Cell]:
        boxes = self._boxes()
        for phrase in phrases:
            place = self._place(phrase)
            crossed = range(bisect_left(self._xs, phrase.left), bisect_left(self._xs, phrase.right))
            if walls := [self._xs[edge] for edge in crossed if (edge, place[0]) in self._walls]:
                for part in split(phrase, walls, -1):
                    boxes[self._place(part)].phrases.append(part)
            else:
                boxes[place].phrases.append(phrase)
        filled = {id(box): box for box in boxes.values() if box.phrases}
        return [cell for box in filled.values() for cell in self._divided(box)]

    def _boxes(self) -> dict[_Place, Cell]:
        """The box that each place of the grid lies in. A box runs on wherever a line is left out."""
        height, width = len(self._ys) - 1, len(self._xs) - 1
        boxes: dict[_Place, Cell] = {}
        for row, column in product(range(height), range(width)):
            if (row, column) in boxes:
                continue
            right, bottom = column + 1, row + 1
            while right < width and (right, row) not in self._walls and (row, right) not in boxes:
                right += 1
            while bottom < height and not any(
                (bottom, x) in self._floors or (x > column and (x, bottom) in self._walls)
                for x in range(column, right)
            ):
                bottom += 1
            box = Cell(range(row, bottom), range(column, right), [])
            boxes |= dict.fromkeys(product(box.rows, box.columns), box)
        return boxes

    def _divided(self, box: Cell) -> list[Cell]:
        """Splits a box whose texts keep to the rows or columns that are drawn beside it."""
        if len(box.rows) == len(box.columns) == 1:
            return [box]
        lines = box.lines
        by_column = any(len(line.phrases) > 1 for line in lines) and all(
            self._place(p, p.left + SNAP) == self._place(p, p.right - SNAP) for p in box.phrases
        )
        levels = [self._place(line.phrases[0])[0] for line in lines]
        by_row = len(set(levels)) > 1 and (
            all(is_figure(line.phrases) for line in lines)
            or (set(levels) == set(box.rows) and not any(line.text[0].islower() for line in lines[1:]))
        )
        parts = defaultdict(list)
        for phrase in box.phrases:
            row, column = self._place(phrase)
            rows = range(row, row + 1) if by_row else box.rows
            parts[rows, range(column, column + 1) if by_column else box.columns].append(phrase)
        return [Cell(rows, columns, phrases) for (rows, columns), phrases in parts.items()]


def _edges(rules: list[Rule], crossing: list[Rule]) -> list[float]:
    """Where the rules lie. A table with open sides ends where the crossing rules do."""
    edges = sorted({rule.at for rule in rules})
    start, end = min(rule.start for rule in crossing), max(rule.end for rule in crossing)
    return [start] * (start < edges[0] - 2 * SNAP) + edges + [end] * (end > edges[-1] + 2 * SNAP)


def _drawn(rules: list[Rule], edges: list[float], crossing: list[float]) -> set[_Place]:
    """Each edge, with each step along it that a rule covers."""
    middles = [(a + b) / 2 for a, b in pairwise(crossing)]
    return {
        (bisect_left(edges, rule.at), step)
        for rule in rules
        for step in range(bisect_left(middles, rule.start), bisect_right(middles, rule.end))
    }


def _between(edges: list[float], position: float) -> int:
    return bisect_left(edges, position, 1, len(edges) - 1) - 1


def _without_captions(cells: list[Cell]) -> list[Cell]:
    """Leaves out a title and notes that share the table's frame."""
    first, last = min(cell.columns.start for cell in cells), max(cell.columns.start for cell in cells)
    rows = [cell.rows for cell in cells if first not in cell.columns or last not in cell.columns]
    top, bottom = min((r.start for r in rows), default=0), max((r.stop for r in rows), default=0)
    return [cell for cell in cells if top <= cell.rows.start < bottom]


def _has_undrawn_columns(cells: list[Cell]) -> bool:
    undivided = {
        round(line.baseline)
        for cell in cells
        if len(cell.phrases) > 1
        for line in cell.lines
        if len(line.phrases) > 1 and sum(not LIST_MARK.fullmatch(part.text) for part in cells_of(line)) > 1
    }
    phrases = (phrase for cell in cells for phrase in cell.phrases)
    return len(undivided) > 1 and len(undivided) > MAX_UNDIVIDED * len(lines_of(phrases))


def _with_undrawn_rows(cells: list[Cell]) -> list[Cell]:
    """Splits the ruled rows that hold several rows of text."""
    bands: dict[int, list[Cell]] = defaultdict(list)
    for cell in cells:
        bands[cell.rows.start].append(cell)
    last = max(bands)
    starts: dict[int, int] = {}
    kept, parts, count = [], [], 0
    for band in range(max(cell.rows.stop for cell in cells) + 1):
        starts[band] = count
        own = {cell.columns.start: cell for cell in bands[band] if len(cell.rows) == 1}
        rows = _rows_in(own, is_body=len(own) > 1 and band == last < 3)
        kept += [cell for cell in bands[band] if not rows or len(cell.rows) > 1]
        for number, row in enumerate(rows, count):
            for column in {column for line in row for column in line}:
                phrases = [phrase for line in row for phrase in line.get(column, [])]
                parts.append(Cell(range(number, number + 1), own[column].columns, phrases))
        count += len(rows) or 1
    return parts + [
        Cell(range(starts[c.rows.start], starts[c.rows.stop]), c.columns, c.phrases) for c in kept
    ]


def _rows_in(cells: dict[int, Cell], is_body: bool) -> list[list[Slots]]:
    """The rows of text in a ruled row, or none if it is a single row."""
    if sum(len(cell.phrases) > 1 for cell in cells.values()) < 2:
        return []
    columns = {id(phrase): column for column, cell in cells.items() for phrase in cell.phrases}
    lines: list[Slots] = []
    for line in lines_of(phrase for cell in cells.values() for phrase in cell.phrases):
        lines.append({})
        for phrase in line.phrases:
            lines[-1].setdefault(columns[id(phrase)], []).append(phrase)
    widths = {column: max(line.right - line.left for line in cell.lines) for column, cell in cells.items()}
    rows = rows_of(lines, widths)
    labelled = [row for row in rows if any(min(cells) in line for line in row)]
    figures = Counter(
        column
        for row in labelled
        for column in {column for line in row for column in line if is_figure(line[column])}
    )
    has_figures = any(count > 1 and 2 * count > len(rows) for count in figures.values())
    return rows if has_figures or (is_body and len(labelled) >= MIN_UNRULED_ROWS) else []


def _is_plausible(table: Table) -> bool:
    """Tells a table from a chart's grid, a diagram and a page's frame."""
    cells = table.cells
    height, width = max(cell.rows.stop for cell in cells), max(cell.columns.stop for cell in cells)
    filled = Counter(row for cell in cells for row in cell.rows)
    shared = sum(count > 1 for count in filled.values())
    # A header over labels is a table that is yet to be filled in.
    is_blank = height > 2 and filled[0] == width and sum(cell.columns.start == 0 for cell in cells) == height
    if height < 2 or width < 2 or shared < 1 + (width == 2 and not is_blank):
        return False
    if height <= 3 and any(len(cell.lines) > MAX_LINES_IN_A_BOX for cell in cells):
        return False
    return len(cells) >= MIN_FILLED * height * width or sum(c.rows.start == 0 for c in cells) >= width - 1 > 1
