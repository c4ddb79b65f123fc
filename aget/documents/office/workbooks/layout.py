"""Lays a workbook out as a document: for each sheet a heading, its titles, a table and its drawings."""

import re
from bisect import bisect_left
from collections.abc import Iterator

from aget.documents.office import long_tables
from aget.documents.office.model import Block, Html, Item, OfficeDocument, Paragraph, TextRun, paragraph
from aget.documents.office.package import too_large
from aget.documents.office.workbooks.model import FILTERED, HIDDEN_CELLS, Sheet, Workbook, cell_name
from aget.html.writers.markdown.tables import MAX_CHARS_REPEATED_SIDEWAYS, MAX_REPEATED_CHARS

MAX_TITLE_ROWS = 5
# The rows that have a value, times the columns that have one, in all sheets.
MAX_PLACES = 25_000_000
MAX_COLUMNS = 16_384

_AMOUNT = re.compile(r"\W*\d[\d.,]*\W*")
_YEAR = re.compile(r"(?:19|20)\d\d")


def lay_out(book: Workbook) -> OfficeDocument:
    blocks: list[Block] = []
    remarks: list[Block] = []
    for sheet in book.sheets:
        leave_out_hidden(book, sheet)
        blocks.append(paragraph(sheet.name, 2))
        blocks += _take_titles(sheet)
        if columns := used_columns(book, sheet):
            blocks.append(Html(_table(book, sheet, columns)))
        blocks += sheet.drawings
        remarks += _remarks(sheet)
    if remarks:
        blocks += [paragraph("Comments and links in cells", 2), *remarks]
    return OfficeDocument(blocks, warnings=book.warnings)


def leave_out_hidden(book: Workbook, sheet: Sheet) -> None:
    """Also puts the rows in order."""
    rows = {row for row in sheet.hidden_rows if not any(row in run for run in sheet.filtered_rows)}
    if len(rows) < len(sheet.hidden_rows):
        book.warn(FILTERED)
    columns = set[int]().union(*(run[:MAX_COLUMNS] for run in sheet.hidden_columns))
    # A merged cell shows while any part of it does.
    for area in sheet.merged if rows or columns else ():
        top, left = area.rows.start, area.columns.start
        if (top in rows or left in columns) and left in sheet.rows.get(top, ()):
            row = next((row for row in area.rows if row not in rows), top)
            column = next((column for column in area.columns if column not in columns), left)
            sheet.rows.setdefault(row, {})[column] = sheet.rows[top].pop(left)
    shown = {}
    for number, cells in sorted(sheet.rows.items()):
        if cells and (number in rows or not columns.isdisjoint(cells.keys())):
            book.warn(HIDDEN_CELLS)
            cells = {} if number in rows else {key: text for key, text in cells.items() if key not in columns}
        if cells:
            shown[number] = cells
    sheet.rows = shown
    sheet.remarks = [each for each in sheet.remarks if each.row not in rows and each.column not in columns]


def used_columns(book: Workbook, sheet: Sheet) -> list[int]:
    columns = sorted(set[int]().union(*sheet.rows.values()))
    book.places += len(sheet.rows) * len(columns)
    if book.places > MAX_PLACES:
        raise too_large(f"The workbook's tables have more than {MAX_PLACES:,} cells, with the empty ones.")
    return columns


def _take_titles(sheet: Sheet) -> list[Block]:
    """Removes the first rows that hold one text, so that the header is on top."""
    numbers = list(sheet.rows)[: MAX_TITLE_ROWS + 1]
    count = next((count for count, row in enumerate(numbers) if len(sheet.rows[row]) > 1), 0)
    titles: list[Block] = []
    for row in numbers[:count]:
        [(column, text)] = sheet.rows[row].items()
        below = sheet.rows[numbers[count]]
        # A text further to the right names the columns under it.
        if column > min(below) or any(
            row in area.rows and numbers[count] in area.rows for area in sheet.merged
        ):
            break
        titles.append(Html(f"<p>{text}</p>"))
        del sheet.rows[row]
    return titles


def _table(book: Workbook, sheet: Sheet, columns: list[int]) -> str:
    numbers = list(sheet.rows)
    top = numbers[: _header_rows(sheet, numbers)]
    _repeat_merged(book, sheet, numbers, columns, top)
    names = ([sheet.rows[row].get(column) for row in top] for column in columns)
    header = [" ".join(dict.fromkeys(filter(None, parts))) for parts in names]
    # Each row is let go as it is written.
    rows = map(sheet.rows.pop, numbers[len(top) :])
    return long_tables.table(header, ([cells.get(column, "") for column in columns] for cells in rows))


def _header_rows(sheet: Sheet, numbers: list[int]) -> int:
    """A further row belongs to the header if it has names under a cell that spans columns."""
    count = 1
    while count < min(len(numbers) - 1, MAX_TITLE_ROWS):
        above, cells = numbers[count - 1], sheet.rows[numbers[count]]
        spans = (area.columns for area in sheet.merged if area.rows[-1] == above)
        if not any(sum(column in span for column in cells) > 1 for span in spans):
            break
        if any(_AMOUNT.fullmatch(text) and not _YEAR.fullmatch(text) for text in cells.values()):
            break
        count += 1
    return count


def _repeat_merged(book: Workbook, sheet: Sheet, rows: list[int], columns: list[int], top: list[int]) -> None:
    """By the rules for a web page's table. What lies under a merged cell does not show."""
    for area in sheet.merged:
        down, across = _within(rows, area.rows), _within(columns, area.columns)
        if not down or not across:
            continue
        first = sheet.rows[down[0]]
        text = first.get(across[0], "")
        book.count(len(down) * len(across) - 1, len(text) * (len(down) * len(across) - 1))
        sideways = MAX_REPEATED_CHARS if down[0] in top else MAX_CHARS_REPEATED_SIDEWAYS * (len(first) > 1)
        for row in down:
            for column in across:
                if text and (row, column) != (down[0], across[0]):
                    limit = MAX_REPEATED_CHARS if column == across[0] else sideways
                    sheet.rows[row][column] = text if len(text) <= limit else ""


def _within(numbers: list[int], span: range) -> list[int]:
    return numbers[bisect_left(numbers, span.start) : bisect_left(numbers, span.stop)]


def _remarks(sheet: Sheet) -> Iterator[Block]:
    for row, column, text, author, is_link in sorted(
        sheet.remarks, key=lambda each: (each[:2], each.is_link)
    ):
        # Excel begins a note with its author's name.
        name = f"{author}: " if author and not text.startswith(f"{author}:") else ""
        place = TextRun(f"{sheet.name} {cell_name(row, column)}: {name}")
        if text.strip():
            yield Paragraph([place, TextRun(" ".join(text.split()), link=text * is_link)], item=Item())
