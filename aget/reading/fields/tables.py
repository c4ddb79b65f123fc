"""The `tables` field: each data table as named columns, with its spans expanded."""

from collections.abc import Iterator
from itertools import takewhile

from aget.documents.data.base import DataTable
from aget.envelope import Json, present
from aget.errors import AgetError, Code
from aget.html import tree
from aget.html.model import grids
from aget.html.tree import Element
from aget.html.writers.text_writer import write_text

# Spans let a small page describe a huge grid.
MAX_CELLS = 2_000_000


def tables(root: Element) -> Iterator[Json]:
    for table in root.iter("table"):
        if rows := grids.rows_of(table) or _irregular_rows(table):
            caption = table.find("caption")
            yield _records(rows) | present(caption=None if caption is None else tree.line_of(caption))


def of_data(table: DataTable) -> Json:
    headers = _distinct(table.headers)
    return {"headers": headers, "rows": [dict(zip(headers, row, strict=True)) for row in table.rows]}


def _irregular_rows(table: Element) -> grids.Rows:
    """A header marks data, even in a table that Markdown would not draw, such as one column."""
    rows = [] if table.get("role") in ("presentation", "none") else grids.own_rows(table)
    return rows if rows and rows[0][0].tag == "th" else []


def _records(rows: grids.Rows) -> Json:
    expanded = grids.expand(rows, MAX_CELLS)
    if not expanded or len(expanded.columns) * len(rows) > MAX_CELLS:
        message = f"A table has more than {MAX_CELLS:,} cells once its spans are expanded."
        raise AgetError(Code.LIMIT_EXCEEDED, message, "Use a selector field for the cells you need.")
    grid, columns = expanded.lines, expanded.columns
    texts = {cell: _text(cell) for row in rows for cell in row}
    # No row of the table's head is a record.
    top = max(grids.header_rows(rows, texts.__getitem__), sum(1 for _ in takewhile(grids.in_head, rows[:-1])))
    labels = []
    for column in columns:
        parts = (" ".join(texts[line[column]].split()) for line in grid[:top] if column in line)
        labels.append(" ".join(dict.fromkeys(filter(None, parts))))
    headers = _distinct(labels)
    body = ([texts[line[column]] if column in line else "" for column in columns] for line in grid[top:])
    return {"headers": headers, "rows": [dict(zip(headers, line, strict=True)) for line in body if any(line)]}


def _text(cell: Element) -> str:
    """An icon alone in a cell, such as a tick, is its value."""
    return write_text([cell]) or " ".join(
        " ".join(image.get("alt", "") for image in cell.iter("img")).split()
    )


def _distinct(labels: list[str]) -> list[str]:
    """Rows are objects, so a repeated or empty header would lose a cell."""
    written = set(labels)
    headers: dict[str, None] = {}
    repeats: dict[str, int] = {}
    for number, label in enumerate(labels, start=1):
        name = base = label or f"column_{number}"
        while name in headers or (name != label and name in written):
            repeats[base] = repeats.get(base, 1) + 1
            name = f"{base}_{repeats[base]}"
        headers[name] = None
    return list(headers)
