"""What anydoc passes over in an XLSX file: a lone sheet's name, comments, links and what is left out."""

import re
from collections.abc import Iterator
from html import escape

from aget.documents.office.dates import show_dates
from aget.documents.office.package import Additions, Package, attribute

HIDDEN_SHEETS = "The workbook has hidden sheets, which are left out."
HIDDEN_CELLS = "The workbook has hidden rows or columns, which are left out."

_MAIN = "xl/workbook.xml"
# Sheets are large, and parsing each a second time would double the cost.
_GAPS = {
    re.compile(rb"""<(?:\w+:)?(?:row|col) [^<>]*hidden=["'](?:1|true)"""): HIDDEN_CELLS,
    re.compile(rb"""<c(?![^<>]* t="str")[^<>]*><f[^<>]*>[^<]*</f>(?:<v ?/>|<v></v>)?</c>"""): (
        "Some formulas have no stored result, so their cells are empty. aget does not calculate."
    ),
}


def prepare(package: Package) -> Additions:
    shown, warnings = _shown(package), []
    if len(shown) < len(package.xml(_MAIN).findall(".//{*}sheet")):
        warnings.append(HIDDEN_SHEETS)
    for cells in map(package.read, shown):
        warnings += [warning for gap, warning in _GAPS.items() if gap.search(cells)]
    show_dates(package, list(shown))
    remarks = [
        (f"{name} {cell}", remark)
        for part, name in shown.items()
        for cell, remark in _remarks_on(package, part)
    ]
    return Additions(lone_heading(list(shown.values())), listed(remarks), tuple(dict.fromkeys(warnings)))


def lone_heading(names: list[str]) -> str:
    return f"<h2>{escape(names[0])}</h2>" if len(names) == 1 else ""


def listed(remarks: list[tuple[str, str]]) -> str:
    """Each is a place, and HTML."""
    items = "".join(f"<li>{escape(place)}: {remark}</li>" for place, remark in remarks)
    return items and f"<h2>Comments and links in cells</h2><ul>{items}</ul>"


def _shown(package: Package) -> dict[str, str]:
    """The name of each visible sheet, by its part."""
    related = package.related(_MAIN)
    return {
        related.get(attribute(sheet, "id"), ""): sheet.get("name", "")
        for sheet in package.xml(_MAIN).iter("{*}sheet")
        if sheet.get("state", "visible") == "visible"
    }


def _remarks_on(package: Package, sheet: str) -> Iterator[tuple[str, str]]:
    for part in package.related(sheet).values():
        if "comment" in part and part.endswith(".xml"):
            for comment in package.xml(part).iter("{*}comment"):
                yield (
                    comment.get("ref", ""),
                    escape("".join(text.text or "" for text in comment.iter("{*}t"))),
                )
    if (targets := package.targets(sheet)) and b"hyperlink" in package.read(sheet):
        for link in package.xml(sheet).iter("{*}hyperlink"):
            if address := escape(targets.get(attribute(link, "id"), "")):
                yield link.get("ref", ""), f'<a href="{address}">{address}</a>'
