"""What anydoc passes over in a workbook: a lone sheet's name, comments, links and what is left out."""

import re
from collections.abc import Iterator
from html import escape

from aget.extraction.office.package import Package, attribute

_MAIN = "xl/workbook.xml"
_OPENDOCUMENT_SHEET = re.compile(rb'<table:table [^<>]*table:name="([^"]*)"')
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
    shown, warnings = _shown(package), []
    if len(shown) < len(package.xml(_MAIN).findall(".//{*}sheet")):
        warnings.append("The workbook has hidden sheets, which are left out.")
    for cells in map(package.read, shown):
        warnings += [warning for gap, warning in _GAPS.items() if gap.search(cells)]
    return list(dict.fromkeys(warnings))


def lone_heading(package: Package) -> str:
    names = [escape(name) for name in _shown(package).values()] or [
        name.decode() for name in _OPENDOCUMENT_SHEET.findall(package.read("content.xml"))
    ]
    return f"<h2>{names[0]}</h2>" if len(names) == 1 else ""


def remarks(package: Package) -> str:
    items = "".join(
        f"<li>{escape(f'{name} {cell}')}: {remark}</li>"
        for part, name in _shown(package).items()
        for cell, remark in _remarks_on(package, part)
    )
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
