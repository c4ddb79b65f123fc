"""What anydoc passes over in an ODS file: a lone sheet's name, comments, and that parts are hidden."""

import re
from collections.abc import Iterator
from html import escape, unescape

from aget.documents.office import sheets
from aget.documents.office.opendocument import MAIN, styles_by, text_of
from aget.documents.office.package import Additions, Package, attribute
from aget.html.tree import Element

_SHEET = re.compile(rb'<table:table [^<>]*table:name="([^"]*)"')
# Sheets are large, so only those that need it are parsed a second time.
_NEEDS_WORK = re.compile(rb'<office:annotation|table:visibility="|table:display="false"')


def prepare(package: Package) -> Additions:
    content = package.read(MAIN)
    if not _NEEDS_WORK.search(content) or not len(root := package.xml(MAIN)):
        names = [unescape(name.decode()) for name in _SHEET.findall(content)]
        return Additions(before=sheets.lone_heading(names))
    displays, names, warnings = styles_by(root, "display"), [], []
    remarks: list[tuple[str, str]] = []
    for body in root.iterfind("{*}body/{*}spreadsheet"):
        for sheet in body.findall("{*}table"):
            if displays.get(attribute(sheet, "style-name")) == "false":
                body.remove(sheet)
                warnings.append(sheets.HIDDEN_SHEETS)
                continue
            if hidden := list(_hidden_cells(sheet)):
                warnings.append(sheets.HIDDEN_CELLS)
            for cell in hidden:
                _empty(cell)
            names.append(name := attribute(sheet, "name"))
            for comment in sheet.iter("{*}annotation"):
                cell = next(comment.iterancestors())
                remarks.append((f"{name}, at “{text_of(cell)}”", escape(text_of(comment))))
    package.replace(MAIN, root)
    return Additions(sheets.lone_heading(names), sheets.listed(remarks), tuple(dict.fromkeys(warnings)))


def _hidden_cells(sheet: Element) -> Iterator[Element]:
    columns = [span for column, span in _placed(sheet.iter("{*}table-column")) if _is_hidden(column)]
    for row in sheet.iter("{*}table-row"):
        if _is_hidden(row):
            yield from row
        elif columns:
            for cell, span in _placed(iter(row)):
                if len(cell) and any(span[0] in run and span[-1] in run for run in columns):
                    yield cell


def _placed(elements: Iterator[Element]) -> Iterator[tuple[Element, range]]:
    """Each with its columns, since one element can stand for a run of equal ones."""
    start = 0
    for element in elements:
        count = attribute(element, "number-columns-repeated")
        span = range(start, start := start + max(int(count) if count.isdecimal() else 1, 1))
        yield element, span


def _is_hidden(element: Element) -> bool:
    return attribute(element, "visibility") in ("collapse", "filter")


def _empty(cell: Element) -> None:
    extent = {key: value for key, value in cell.items() if "}number-" in key}
    cell.clear()
    cell.attrib.update(extent)
