"""Reads an XLSB file, which has the parts of an XLSX file as binary records ([MS-XLSB])."""

import re
from collections.abc import Iterator
from struct import pack, unpack, unpack_from

from aget.documents.office.model import Font
from aget.documents.office.package import Package
from aget.documents.office.workbooks import parts
from aget.documents.office.workbooks.model import (
    ERRORS,
    HIDDEN_SHEETS,
    CellRange,
    CellStyle,
    Remark,
    Sheet,
    Text,
    Workbook,
    font_of,
    in_pieces,
)
from aget.documents.office.workbooks.numbers import BUILT_IN, formatter

_ROW, _STRING_ITEM, _FONT, _FORMAT, _STYLE, _COLUMNS, _END_SHEET = 0, 19, 43, 44, 47, 60, 130
_PROPERTIES, _SHEET, _FILTER, _FILTER_COLUMN, _MERGED, _LINK = 153, 156, 161, 163, 176, 494
_CELL_STYLES, _AUTHOR, _COMMENT, _COMMENT_TEXT = 617, 632, 635, 637
_BLANK, _PACKED, _ERROR, _BOOLEAN, _REAL, _STRING, _SHARED, _RICH = 1, 2, 3, 4, 5, 6, 7, 62
# The kind of value in each record of a cell. 8 to 11 are formulas.
_CELLS = {kind: kind for kind in (*range(1, 8), _RICH)} | {8: _STRING, 9: _REAL, 10: _BOOLEAN, 11: _ERROR}
# These name no column, and follow the cell before.
_SHORT_CELLS = {kind + 11: kind for kind in range(1, 8)}
_NO_STRING = 0xFFFFFFFF
_TICK_BOX = re.compile(rb"ObjectType=.(?:Checkbox|Radio)")  # Excel's VML is not always well formed.


def read(package: Package, main: str) -> Workbook:
    return _XlsbReader(package, main).book


class _XlsbReader:
    def __init__(self, package: Package, main: str) -> None:
        self.book, self._package = Workbook(), package
        records, related = list(_records(package.read(main))), package.related(main)
        self._fonts: list[Font] = []
        self._styles: list[CellStyle] = []
        self._filter = range(0)
        self._read_styles(main, any(kind == _PROPERTIES and data[0] & 1 for kind, data in records))
        self._strings = [
            self._rich(data) for kind, data in self._related(main, "sharedStrings") if kind == _STRING_ITEM
        ]
        people = parts.people(package, main)
        for data in (data for kind, data in records if kind == _SHEET):
            key, end = _string(data, 8)
            if data[0]:
                self.book.warn(HIDDEN_SHEETS)
            elif key:
                sheet, part = self.book.add_sheet(_string(data, end)[0]), related[key]
                self._read_sheet(sheet, part)
                sheet.remarks += parts.comments(package, part, self.book, list(self._notes(part)), people)
                sheet.drawings = parts.drawings(package, part, self.book, {})
                if any(map(self._has_tick_box, package.parts_for(part, "vmlDrawing"))):
                    self.book.warn("The check boxes and option buttons of an XLSB file are not read.")

    def _has_tick_box(self, drawing: str) -> bool:
        return bool(_TICK_BOX.search(self._package.read(drawing)))

    def _related(self, owner: str, kind: str) -> Iterator[tuple[int, bytes]]:
        for part in self._package.parts_for(owner, kind):
            yield from _records(self._package.read(part))

    def _read_styles(self, main: str, is_1904: bool) -> None:
        codes, for_cells = dict(BUILT_IN), False
        for kind, data in self._related(main, "styles"):
            if kind == _FORMAT:
                codes[unpack_from("<H", data)[0]] = _string(data, 2)[0]
            elif kind == _FONT:
                self._fonts.append(font_of(bool(data[2] & 8), data[6], _string(data, 21)[0]))
            elif kind == _CELL_STYLES:
                for_cells = True
            elif kind == _STYLE and for_cells:
                code, font = unpack_from("<HH", data, 2)
                self._styles.append(CellStyle(formatter(codes.get(code, ""), is_1904), self._fonts[font]))

    def _read_sheet(self, sheet: Sheet, part: str) -> None:
        row, column, kind = 0, -1, None
        targets = self._package.targets(part)
        for kind, data in _records(self._package.read(part)):
            if held := _CELLS.get(kind) or _SHORT_CELLS.get(kind):
                start = 4 * (kind in _CELLS)
                column = unpack_from("<I", data)[0] if start else column + 1
                if held != _BLANK:
                    style = self._styles[unpack_from("<H", data, start)[0]] if self._styles else CellStyle()
                    self.book.put(sheet, row, column, self._value(held, data[start + 4 :]), style)
            elif kind == _ROW:
                row, column = unpack_from("<I", data)[0], -1
                if data[11] & 0x10:
                    sheet.hidden_rows.add(row)
            elif kind == _COLUMNS and data[16] & 1:
                first, last = unpack_from("<II", data)
                sheet.hidden_columns.append(range(first, last + 1))
            elif kind == _MERGED:
                sheet.merged.append(_area(data))
            elif kind == _LINK:
                key, end = _string(data, 16)
                if key in targets:
                    sheet.remarks.append(parts.link(_area(data), targets[key], _string(data, end)[0]))
            elif kind in (_FILTER, _FILTER_COLUMN):
                self._note_filter(sheet, kind, data)
        if kind != _END_SHEET:
            raise EOFError
        for kind, data in self._related(part, "table"):
            self._note_filter(sheet, kind, data)

    def _note_filter(self, sheet: Sheet, kind: int, data: bytes) -> None:
        if kind == _FILTER:
            self._filter = _area(data).rows
        elif kind == _FILTER_COLUMN:
            sheet.filtered_rows.append(self._filter)

    def _value(self, kind: int, data: bytes) -> Text | float:
        if kind == _PACKED:
            [bits] = unpack_from("<i", data)
            number: float = bits >> 2 if bits & 2 else unpack("<d", pack("<ii", 0, bits & ~3))[0]
            return number / (100 if bits & 1 else 1)
        if kind == _REAL:
            return float(unpack_from("<d", data)[0])
        if kind == _SHARED:
            return self._strings[int(unpack_from("<I", data)[0])]
        if kind == _ERROR:
            return ERRORS.get(data[0], "#N/A")
        if kind == _BOOLEAN:
            return bool(data[0])
        return self._rich(data) if kind == _RICH else _string(data, 0)[0]

    def _rich(self, data: bytes) -> Text:
        text, end = _string(data, 1)
        if not data[0] & 1:
            return text
        runs = (unpack_from("<HH", data, end + 4 + 4 * n) for n in range(unpack_from("<I", data, end)[0]))
        return in_pieces(text, [(start, self._fonts[font]) for start, font in runs])

    def _notes(self, part: str) -> Iterator[Remark]:
        authors, note = [], Remark(0, 0, "")
        for kind, data in self._related(part, "comments"):
            if kind == _AUTHOR:
                authors.append(_string(data, 0)[0])
            elif kind == _COMMENT:
                author, row, _, column = unpack_from("<4I", data)
                note = Remark(row, column, "", authors[author])
            elif kind == _COMMENT_TEXT:
                yield note._replace(text=_string(data, 1)[0])


def _records(data: bytes) -> Iterator[tuple[int, bytes]]:
    """A record begins with its kind and its size, each in bytes of seven bits."""
    place = 0
    while place < len(data):
        head = []
        for _ in ("kind", "size"):
            number = 0
            for shift in (0, 7, 14, 21):
                number |= (data[place] & 0x7F) << shift
                place += 1
                if data[place - 1] < 0x80:
                    break
            head.append(number)
        if (end := place + head[1]) > len(data):
            raise EOFError
        yield head[0], data[place:end]
        place = end


def _string(data: bytes, start: int) -> tuple[str, int]:
    """The text, and where it ends."""
    [size] = unpack_from("<I", data, start)
    end = start + 4 + (0 if size == _NO_STRING else 2 * size)
    return data[start + 4 : end].decode("utf-16-le", "replace"), end


def _area(data: bytes) -> CellRange:
    top, bottom, left, right = unpack_from("<4I", data)
    return CellRange(range(top, max(top, bottom) + 1), range(left, right + 1))
