"""Tells data tables from layout, and writes them with their spans expanded."""

from collections.abc import Callable

from aget.html import tree
from aget.html.tree import Element

MAX_SPAN = 1000
MAX_CODE_LINES = 4
# A spanning cell is repeated wherever it reaches, unless that would cost more than it tells.
MAX_REPEATED_CHARS = 200
MAX_CHARS_REPEATED_SIDEWAYS = 40
# Spans may multiply a table's cells by this much; beyond it the rows are written as they come.
MAX_GROWTH = 20

Rows = list[list[Element]]


def rows_of(table: Element) -> Rows | None:
    """A data table's cells, or None for a table that only arranges other things."""
    if table.get("role") in ("presentation", "none"):
        return None
    sections: dict[str, Rows] = {"thead": [], "tbody": [], "tfoot": []}
    for child in table:
        if child.tag in ("caption", "colgroup", "col"):
            continue
        for row in child if child.tag in sections else [child]:
            cells = [cell for cell in row if cell.tag in ("td", "th")] if row.tag == "tr" else []
            if _holds_more_than(row, cells):
                return None
            if cells:
                sections.get(str(child.tag), sections["tbody"]).append(cells)
        if child.tag in sections and _holds_more_than(child, list(child)):
            return None
    rows = [row for section in sections.values() for row in section]
    if max(map(len, rows), default=0) < 2 or _holds_more_than(table, list(table)):
        return None
    if any(cell.tag == "th" for row in rows[:2] for cell in row) or sections["thead"]:
        return rows
    if len(rows) < 2 or next(table.iterdescendants("table", *tree.HEADINGS), None) is not None:
        return None
    # A listing needs its fence, but a command beside its purpose is data.
    longest = max((tree.text_of(code).strip().count("\n") + 1 for code in table.iter("pre")), default=0)
    is_grid = len({len(row) for row in rows}) == 1
    return (
        rows if not longest or (is_grid and longest <= (MAX_CODE_LINES if len(rows[0]) > 2 else 1)) else None
    )


def _holds_more_than(element: Element, parts: list[Element]) -> bool:
    """Whether broken markup has put text where a grid has no place for it."""
    if (element.text or "").strip() or any((child.tail or "").strip() for child in element):
        return True
    return len(parts) < len(element) and any(tree.line_of(c) for c in set(element).difference(parts))


def write_table(rows: Rows, write_cell: Callable[[Element], str]) -> str:
    header_rows = _header_rows(rows)
    grid = _expand(rows, write_cell, header_rows) or [[write_cell(cell) for cell in row] for row in rows]
    width = max(map(len, grid))
    used = sorted({column for row in grid for column, text in enumerate(row) if text})
    if not used:
        return ""
    top = [row + [""] * (width - len(row)) for row in grid[:header_rows]]
    header = [" ".join(dict.fromkeys(filter(None, (row[column] for row in top)))) for column in used]
    body = [[row[c] for c in used[: len(row)] if c < len(row)] for row in grid[header_rows:] if any(row)]
    lines = ["| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |" for row in [header, *body]]
    return "\n".join([lines[0], "|" + "---|" * len(used), *lines[1:]])


def _header_rows(rows: Rows) -> int:
    def is_header(row: list[Element]) -> bool:
        parent = row[0].getparent()
        in_head = parent is not None and tree.parent_tag(parent) == "thead"
        return in_head or all(cell.tag == "th" or not tree.line_of(cell) for cell in row)

    count = 1 if is_header(rows[0]) or all(map(_is_bold, rows[0])) else 0
    # A further row belongs to the header only where a span ties it to the one above.
    while 0 < count < len(rows) - 1 and is_header(rows[count]) and any(map(_spans, rows[count - 1])):
        count += 1
    return count


def _spans(cell: Element) -> bool:
    return tree.number(cell, "colspan", 1) > 1 or tree.number(cell, "rowspan", 1) > 1


def _is_bold(cell: Element) -> bool:
    return tree.line_of(cell) == " ".join(tree.line_of(bold) for bold in cell.iter("b", "strong"))


def _expand(rows: Rows, write_cell: Callable[[Element], str], header_rows: int) -> list[list[str]] | None:
    budget = MAX_GROWTH * sum(map(len, rows)) + MAX_SPAN
    grid: list[list[str]] = []
    starts: set[int] = set()
    reaching: dict[int, tuple[str, int]] = {}  # By column: a text from above, and its last row.
    for number, row in enumerate(rows):
        reaching = {column: entry for column, entry in reaching.items() if entry[1] >= number}
        line: list[str] = []
        for cell in row:
            while len(line) in reaching:
                line.append(reaching[len(line)][0])
            starts.add(len(line))
            text = write_cell(cell)
            across = min(tree.number(cell, "colspan", 1), MAX_SPAN) or 1
            down = tree.number(cell, "rowspan", 1) or len(rows)
            repeats = number < header_rows or (len(row) > 1 and len(text) <= MAX_CHARS_REPEATED_SIDEWAYS)
            for part in [text, *[text if repeats and len(text) <= MAX_REPEATED_CHARS else ""] * (across - 1)]:
                if down > 1:
                    reaching[len(line)] = (part if len(part) <= MAX_REPEATED_CHARS else "", number + down - 1)
                line.append(part)
            if len(line) > budget:
                return None
        line += [reaching.get(c, ("", 0))[0] for c in range(len(line), max(reaching, default=0) + 1)]
        if (budget := budget - len(line)) < 0:
            return None
        grid.append(line)
    return [[text for column, text in enumerate(line) if column in starts] for line in grid]
