"""Puts cells into rows and columns by where they are said, or seen, to be."""

from bisect import bisect_left, insort
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import NamedTuple

from aget.extraction.patterns import lazy
from aget.html.model.grids import MAX_GROWTH, MAX_SPAN

# The browser writes these: on a grid, and on each of its cells as "left top width height is-header".
GRID, BOX = "data-aget-grid", "data-aget-box"

_BOX = lazy(r"(\d{1,9}) (\d{1,9}) (\d{1,9}) (\d{1,9}) ([01])")
_TOP = lazy(r"(?:(?<![\w-])top:|translateY\(|translate(?:3d)?\([^,()]*,)\s*(\d{1,9})")

Extent = tuple[int, int]
"""Where something starts on one axis, and its size: in pixels, or in rows or columns."""


class GridCell(NamedTuple):
    row: Hashable
    """The row in the markup. Pinned columns spread one drawn row over several."""
    pane: Hashable
    """What holds that row."""
    is_header: bool
    text: str
    down: tuple[Extent | None, Extent | None]
    """By its ARIA index, and as it is drawn."""
    across: tuple[Extent | None, Extent | None]


class Slot(NamedTuple):
    cell: int | None
    """Its number among the cells, or None for a gap."""
    column: int
    across: int = 1
    down: int = 1


def read_cell(
    cell: Mapping[str, str], row: Mapping[str, str], keys: tuple[object, object], text: str
) -> GridCell:
    """From the attributes of a cell and its row. `keys` tell the row and its pane from others."""

    def number(value: str | None, default: int) -> int:
        return int(value) if value and value.isdecimal() and len(value) < 10 else default

    down, across = (
        (
            number(cell.get(f"aria-{axis}index") or (row.get("aria-rowindex") if axis == "row" else ""), -1),
            min(number(cell.get(f"aria-{axis}span") or cell.get(f"{axis}span"), 1), MAX_SPAN) or 1,
        )
        for axis in ("row", "col")
    )
    if box := _BOX.fullmatch(cell.get(BOX, "")):
        left, top, width, height, is_header = map(int, box.groups())
        return GridCell(*keys, bool(is_header), text, (down, (top, height)), (across, (left, width)))
    styled = _TOP.search(row.get("style", ""))
    by_style = (int(styled[1]), 1) if styled else None
    return GridCell(*keys, cell.get("role") == "columnheader", text, (down, by_style), (across, None))


def arrange(cells: Sequence[GridCell]) -> list[list[Slot]] | None:
    """Rows as HTML would have them. Pages get indexes wrong, so the first reading that fits is taken."""
    for rows in _readings_down(cells):
        for columns in _readings_across(cells, rows):
            if slots := _fit(cells, rows, columns):
                return slots
    return None


def _readings_down(cells: Sequence[GridCell]) -> Iterator[list[range]]:
    """The header has a reading of its own, since it may be pinned, or numbered apart."""
    top = next((cell.row for cell in cells if not cell.is_header), None)
    count = next((number for number, cell in enumerate(cells) if cell.row == top), len(cells))
    for body in _rows(cells[count:]):
        for head in _rows(cells[:count]):
            height = max((extent.stop for extent in head), default=0)
            yield head + [range(extent.start + height, extent.stop + height) for extent in body]


def _rows(cells: Sequence[GridCell]) -> Iterator[list[range]]:
    yield from _complete([cell.down for cell in cells])
    numbers: dict[Hashable, int] = {}
    yield _tracks([(numbers.setdefault(cell.row, len(numbers)), 1) for cell in cells])


def _readings_across(cells: Sequence[GridCell], rows: list[range]) -> Iterator[list[range]]:
    in_order = []
    in_line, in_row = Counter[int](), Counter[Hashable]()
    offsets: dict[Hashable, int] = {}
    for cell, extent in zip(cells, rows, strict=True):
        # Two rows of one pane in the same place collide, which tells that their index is wrong.
        start = offsets.setdefault((extent.start, cell.pane), in_line[extent.start]) + in_row[cell.row]
        size = cell.across[0][1] if cell.across[0] else 1
        in_order.append((start, size))
        in_line[extent.start] += size
        in_row[cell.row] += size
    widest = max(in_line.values())
    for columns in _complete([cell.across for cell in cells]):
        # Rows whose cells do not line up would each get columns of their own.
        if max(extent.stop for extent in columns) < 2 * widest:
            yield columns
    yield _tracks(in_order)


def _complete(given: list[tuple[Extent | None, Extent | None]]) -> Iterator[list[range]]:
    for extents in zip(*given, strict=True):
        if all(extent and extent[0] >= 0 for extent in extents):
            yield _tracks(extents)


def _tracks(extents: Sequence[Extent]) -> list[range]:
    """The rows or columns that each extent covers. The smallest extents found them, by their middles."""
    middles: list[float] = []
    for start, size in sorted(set(extents), key=lambda extent: (extent[1], extent[0])):
        if bisect_left(middles, start) == bisect_left(middles, start + max(size, 1)):
            insort(middles, start + size / 2)
    return [range(bisect_left(middles, at), bisect_left(middles, at + max(size, 1))) for at, size in extents]


def _fit(cells: Sequence[GridCell], rows: list[range], columns: list[range]) -> list[list[Slot]] | None:
    height, width = (max(extent.stop for extent in axis) for axis in (rows, columns))
    if height * width > MAX_GROWTH * len(cells) + MAX_SPAN:
        return None
    starts: dict[tuple[int, int], int] = {}
    for number, cell in enumerate(cells):
        place = rows[number].start, columns[number].start
        other = cells[starts.setdefault(place, number)]
        # A pinned pane may lie over a copy of itself, or over empty cells.
        is_copy = other is cell or (other.pane != cell.pane and other.text == cell.text)
        if cell.text and not other.text:
            starts[place] = number
        elif cell.text and not is_copy:
            return None
    taken = set(starts)
    lines: list[list[Slot]] = [[] for _ in range(height)]
    for row, line in enumerate(lines):
        for column in range(width):
            if (found := starts.get((row, column))) is None:
                line += [] if (row, column) in taken else [Slot(None, column)]
                continue
            right, bottom = column + 1, row + 1
            while right in columns[found] and (row, right) not in taken:
                right += 1
            while bottom in rows[found] and taken.isdisjoint((bottom, c) for c in range(column, right)):
                bottom += 1
            taken.update((r, c) for r in range(row, bottom) for c in range(column, right))
            line.append(Slot(found, column, right - column, bottom - row))
    return lines
