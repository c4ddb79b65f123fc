"""What anydoc passes over in a workbook: the name of a lone sheet, and that something is left out."""

import re
from html import escape

from aget.extraction.office.package import Package, attribute

_MAIN = "xl/workbook.xml"
# Sheets are large, and parsing each a second time would double the cost.
_GAPS = {
    re.compile(rb"""<(?:\w+:)?(?:row|col) [^<>]*hidden=["'](?:1|true)"""): (
        "The workbook has hidden rows or columns, which are left out."
    ),
    re.compile(rb"</(?:\w+:)?f>(?:</(?:\w+:)?c>|<v ?/>|<v></v>)"): (
        "Some formulas have no stored result, so their cells are empty. aget does not calculate."
    ),
}


def prepare(package: Package) -> list[str]:
    related, warnings = package.related(_MAIN), []
    for sheet in package.xml(_MAIN).iter("{*}sheet"):
        if sheet.get("state", "visible") != "visible":
            warnings.append("The workbook has hidden sheets, which are left out.")
        else:
            cells = package.read(related.pop(attribute(sheet, "id"), ""))
            warnings += [warning for gap, warning in _GAPS.items() if gap.search(cells)]
    return list(dict.fromkeys(warnings))


def lone_heading(package: Package) -> str:
    sheets = package.xml(_MAIN).iter("{*}sheet")
    names = [sheet.get("name", "") for sheet in sheets if sheet.get("state", "visible") == "visible"]
    return f"<h2>{escape(names[0])}</h2>" if len(names) == 1 else ""
