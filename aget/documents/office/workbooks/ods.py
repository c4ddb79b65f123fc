"""Reads an ODS file, a row at a time. It stores the text that each cell shows."""

import re
from bisect import bisect
from collections.abc import Iterator
from html import escape

from aget.documents.office.model import Comment, Font, Inline, TextRun
from aget.documents.office.opendocument.styles import Look
from aget.documents.office.opendocument.text import TextReader
from aget.documents.office.package import Package, attribute, integer, name_of
from aget.documents.office.workbooks import parts
from aget.documents.office.workbooks.model import (
    FILTERED,
    HIDDEN_SHEETS,
    NO_RESULT,
    PLAIN,
    CellRange,
    Remark,
    Sheet,
    Workbook,
    font_of,
)
from aget.documents.office.workbooks.numbers import general
from aget.documents.office.writer import paragraphs_of, plain_text
from aget.html.tree import Element

_TABLE, _OFFICE, _TEXT = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("table", "office", "text")
)
_P, _VALUE, _TYPE = f"{_TEXT}p", f"{_OFFICE}value", f"{_OFFICE}value-type"
_STYLE, _DEFAULT_STYLE = f"{_TABLE}style-name", f"{_TABLE}default-cell-style-name"
_COLUMNS, _ROWS = f"{_TABLE}number-columns-repeated", f"{_TABLE}number-rows-repeated"
_ACROSS, _DOWN = f"{_TABLE}number-columns-spanned", f"{_TABLE}number-rows-spanned"
_FORMULA = f"{_TABLE}formula"
_NUMBERS = ("float", "percentage", "currency")
_BARE = re.compile(r"-?[0-9]+(?:[.,][0-9]+)?(?:E[+-][0-9]+)?")
# A negative number that looks like this was marked only by its colour.
_UNSIGNED = re.compile(r"[\d\s.,'/%$€£¥]+")
_VALUES = [f"{_OFFICE}{kind}value" for kind in ("", "string-", "date-", "time-", "boolean-")]


def read(package: Package) -> Workbook:
    book, reader = Workbook(), None
    sheets: dict[Element, _SheetReader | None] = {}
    tags = (f"{_TABLE}{name}" for name in ("table-row", "table-column", "shapes"))
    for element in parts.stream(package, "content.xml", *tags):
        table = next(element.iterancestors(f"{_TABLE}table"), element)
        if table not in sheets:
            reader = reader or _CellTextReader(package, table.getroottree().getroot())
            if reader.styles.settings("table", table.get(_STYLE, "")).get("display") == "false":
                book.warn(HIDDEN_SHEETS)
                sheets[table] = None
            else:
                sheets[table] = _SheetReader(book, book.add_sheet(attribute(table, "name")), reader)
        if sheet := sheets[table]:
            sheet.read(element)
    return book


class _CellTextReader(TextReader):
    def __init__(self, package: Package, content: Element) -> None:
        super().__init__(package, content)
        groups = (*package.xml("styles.xml"), *content.iterfind("{*}automatic-styles"))
        formats = (style for group in groups for style in group.iterfind("{*}number-style"))
        self._general = {"", *(attribute(style, "name") for style in formats if _is_general(style))}
        self._cell_styles: dict[str, tuple[Font, bool]] = {}

    def cell_style(self, name: str) -> tuple[Font, bool]:
        """Its font, and whether it has no number format."""
        if name not in self._cell_styles:
            font = _meaningful(self.styles.styled(Look(), "table-cell", name).font)
            number_format = self.styles.settings("table-cell", name).get("data-style-name", "")
            self._cell_styles[name] = font, number_format in self._general
        return self._cell_styles[name]


class _SheetReader:
    def __init__(self, book: Workbook, sheet: Sheet, reader: _CellTextReader) -> None:
        self._book, self._sheet, self._reader = book, sheet, reader
        self._row = 0
        # Where each run of columns ends, and the style of its cells.
        self._ends: list[int] = []
        self._styles = [""]

    def read(self, element: Element) -> None:
        match name_of(element):
            case "table-row":
                self._read_row(element)
            case "table-column":
                start = self._ends[-1] if self._ends else 0
                self._ends.append(start + _count(element, _COLUMNS))
                self._styles.insert(-1, element.get(_DEFAULT_STYLE, ""))
                if attribute(element, "visibility") in ("collapse", "filter"):
                    self._sheet.hidden_columns.append(range(start, self._ends[-1]))
            case _:
                self._sheet.drawings += self._reader.blocks(element)

    def _read_row(self, element: Element) -> None:
        book, sheet, repeats = self._book, self._sheet, _count(element, _ROWS)
        cells: dict[int, str] = {}
        column, row_style = 0, element.get(_DEFAULT_STYLE)
        for cell in element.iterchildren("*"):
            own = dict(cell.items())
            count = _count(cell, _COLUMNS) if _COLUMNS in own else 1
            if _ACROSS in own or _DOWN in own:
                rows = range(self._row, self._row + _count(cell, _DOWN))
                sheet.merged.append(CellRange(rows, range(column, column + _count(cell, _ACROSS))))
            style = own.get(_STYLE) or row_style or self._styles[bisect(self._ends, column)]
            value = own.get(_VALUE) if own.get(_TYPE) in _NUMBERS else None
            if markup := self._markup(cell, column, style, value):
                book.count(count * repeats, count * repeats * len(markup))
                for place in range(column, column + count):
                    cells[place] = markup
            elif _FORMULA in own and _TYPE not in own and not len(cell):
                book.warn(NO_RESULT)
            column += count
        rows, self._row = range(self._row, self._row + repeats), self._row + repeats
        if cells:
            sheet.rows.update((row, cells.copy()) for row in rows)
            visibility = element.get(f"{_TABLE}visibility")
            if visibility == "collapse":
                sheet.hidden_rows.update(rows)
            elif visibility == "filter":
                book.warn(FILTERED)

    def _markup(self, cell: Element, column: int, style: str, value: str | None) -> str:
        font, is_general = self._reader.cell_style(style)
        if len(cell) == 1 and font is PLAIN and (line := cell[0]).tag == _P and not len(line) and line.text:
            return escape(" ".join(_number(value, line.text, is_general).split()), False)
        inlines = list(self._inlines(cell, column, font))
        text = "".join(each.text for each in inlines if isinstance(each, TextRun))
        if not inlines and cell.find(_P) is None:
            text = next(filter(None, map(cell.get, _VALUES)), "")
        if (shown := _number(value, text, is_general)) != text or not inlines:
            inlines = [TextRun(shown, font)]
        return self._book.markup(inlines) if text else ""

    def _inlines(self, cell: Element, column: int, font: Font) -> Iterator[Inline]:
        """Comments, links and drawings go to the sheet."""
        sheet, is_first = self._sheet, True
        for child in cell.iterchildren("*"):
            blocks = self._reader.blocks([child], Look(font))
            if ":drawing:" in str(child.tag):
                sheet.drawings += blocks
                continue
            for paragraph in paragraphs_of(blocks):
                if name_of(child) == "annotation":
                    sheet.remarks += (
                        Remark(self._row, column, plain_text(each.blocks), each.author)
                        for each in paragraph.inlines
                        if isinstance(each, Comment)
                    )
                else:
                    yield from () if is_first else [TextRun("\n")]
                    is_first = False
                    yield from self._without_links(paragraph.inlines, column)

    def _without_links(self, inlines: list[Inline], column: int) -> Iterator[Inline]:
        links = dict.fromkeys(each.link for each in inlines if isinstance(each, TextRun))
        self._sheet.remarks += (
            Remark(self._row, column, link, is_link=True) for link in links if link and link[0] != "#"
        )
        return (
            TextRun(each.text, _meaningful(each.font)) if isinstance(each, TextRun) else each
            for each in inlines
        )


def _number(value: str | None, text: str, is_general: bool) -> str:
    """The stored text, unless it tells less than the same cell would in another format."""
    if not value or not text:
        return text
    # With no format a number is rounded to fit its column, though a formula may borrow a format.
    if text.strip("#") in ("", "FMT") or (is_general and _BARE.fullmatch(text)):
        return general(float(value))
    return (
        f"-{text}" if value[0] == "-" and _UNSIGNED.fullmatch(text) and re.match("[^/]*[1-9]", text) else text
    )


def _meaningful(font: Font) -> Font:
    return font_of(font.struck, font.raised + 2 * font.lowered, font.family)


def _is_general(style: Element) -> bool:
    if len(style) != 1 or name_of(style[0]) != "number" or attribute(style[0], "decimal-places"):
        return False
    return not attribute(style[0], "grouping") and integer(attribute(style[0], "min-integer-digits")) <= 1


def _count(element: Element, name: str) -> int:
    return max(int(element.get(name, 1)), 1)
