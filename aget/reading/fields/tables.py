"""The `tables` field: each data table as named columns, with its spans expanded."""

from collections.abc import Iterator

from aget.documents.data.base import DataTable
from aget.envelope import Json, present
from aget.errors import AgetError, Code
from aget.html import tree
from aget.html.tree import Element
from aget.html.writers.markdown.tables import MAX_SPAN, Rows, rows_of
from aget.html.writers.text_writer import write_text

# Spans let a small page describe a huge grid.
MAX_CELLS = 2_000_000

Grid = list[dict[int, Element]]


def tables(root: Element) -> Iterator[Json]:
    for table in root.iter("table"):
        if rows := rows_of(table) or _irregular_rows(table):
            caption = table.find("caption")
            yield _records(rows) | present(caption=None if caption is None else tree.line_of(caption))


def of_data(table: DataTable) -> Json:
    headers = _distinct(table.headers)
    return {"headers": headers, "rows": [dict(zip(headers, row, strict=True)) for row in table.rows]}


def _irregular_rows(table: Element) -> Rows:
    """A header marks data, even in a table that Markdown would not draw, such as one column."""
    if table.get("role") in ("presentation", "none"):
        return []
    own = (row for row in table.iter("tr") if next(row.iterancestors("table")) is table)
    rows = [cells for row in own if (cells := list(row.iterchildren("td", "th")))]
    return rows if rows and rows[0][0].tag == "th" else []


def _records(rows: Rows) -> Json:
    grid, columns = _expand(rows)
    texts = {cell: _text(cell) for row in rows for cell in row}
    top = _header_rows(rows, texts)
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


def _expand(rows: Rows) -> tuple[Grid, list[int]]:
    """The cell at each place, and the columns in which some cell starts."""
    grid: Grid = [{} for _ in rows]
    groups = [next(row[0].iterancestors("thead", "tbody", "tfoot", "table")) for row in rows]
    group_ends = {group: number + 1 for number, group in enumerate(groups)}
    starts: set[int] = set()
    covered = 0
    for number, row in enumerate(rows):
        column = 0
        for cell in row:
            while column in grid[number]:
                column += 1
            starts.add(column)
            across = min(tree.number(cell, "colspan", 1), MAX_SPAN) or 1
            end = min(number + (tree.number(cell, "rowspan", 1) or len(rows)), group_ends[groups[number]])
            covered += across * (end - number)
            if max(covered, len(starts) * len(rows)) > MAX_CELLS:
                message = f"A table has more than {MAX_CELLS:,} cells once its spans are expanded."
                raise AgetError(Code.LIMIT_EXCEEDED, message, "Use a selector field for the cells you need.")
            for line in grid[number:end]:
                line.update(dict.fromkeys(range(column, column + across), cell))
    return grid, sorted(starts)


def _header_rows(rows: Rows, texts: dict[Element, str]) -> int:
    def in_head(row: list[Element]) -> bool:
        return next(row[0].iterancestors("thead", "table")).tag == "thead"

    def is_header(row: list[Element]) -> bool:
        return all(cell.tag == "th" or not texts[cell] for cell in row)

    def is_bold(cell: Element) -> bool:
        return tree.line_of(cell) == " ".join(map(tree.line_of, cell.iter("b", "strong")))

    def spans(cell: Element) -> bool:
        return tree.number(cell, "colspan", 1) > 1 or tree.number(cell, "rowspan", 1) > 1

    count = int(in_head(rows[0]) or is_header(rows[0]) or all(map(is_bold, rows[0])))
    while 0 < count < len(rows) - 1 and (
        in_head(rows[count])
        or (not in_head(rows[0]) and is_header(rows[count]) and any(map(spans, rows[count - 1])))
    ):
        count += 1
    return count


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
