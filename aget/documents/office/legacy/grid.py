"""Rebuilds the rows and columns of a table from the edges of its cells."""

from bisect import bisect_right
from collections.abc import Iterable
from typing import NamedTuple

from aget.documents.office.model import Block, OfficeCell, OfficeTable

# In twentieths of a point. Edges that are nearer than this were meant as one.
_SLACK = 40


class CellEdge(NamedTuple):
    """A cell's right edge, whether it is merged into a neighbour, and whether white text shows on it."""

    right: int
    joins_left: bool = False
    joins_above: bool = False
    is_shaded: bool = False


class Row(NamedTuple):
    left: int
    slots: list[CellEdge]
    is_header: bool = False


def lines_of(edges: Iterable[float], slack: int) -> list[float]:
    lines: list[float] = []
    for edge in sorted(set(edges)):
        if not lines or edge - lines[-1] > slack:
            lines.append(edge)
    return lines


def table_of(rows: list[tuple[Row, list[list[Block]]]]) -> OfficeTable:
    lines = lines_of((slot.right for row, _ in rows for slot in row.slots), _SLACK)
    header_rows = next((count for count, (row, _) in enumerate(rows) if not row.is_header), len(rows))
    grid: list[list[OfficeCell]] = []
    above: dict[int, OfficeCell] = {}
    for row, contents in rows:
        column = bisect_right(lines, row.left)
        cells, starts = [OfficeCell([], column)] if column else [], {}
        last: OfficeCell | None = None
        for index, blocks in enumerate(contents):
            slot = row.slots[index] if index < len(row.slots) else CellEdge(row.left)
            width = max(bisect_right(lines, slot.right) - column, 1)
            if slot.joins_left and last:
                last.blocks += blocks
                last.columns += width if last.rows == 1 else 0
            elif slot.joins_above and column in above:
                last = starts[column] = above[column]
                last.blocks += blocks
                last.rows += 1
            else:
                cells.append(last := OfficeCell(blocks, width))
                starts[column] = last
            column += width
        above = starts
        grid.append(cells)
    return OfficeTable(grid, header_rows)
