"""Gives tables, headings and lists that are built from `div`s and ARIA roles their own tags."""

from aget.html import tree
from aget.html.model.page import PageModel
from aget.html.tree import Element

_PLAIN_TAGS = ("div", "span", "p")
_CELL_TAGS = {"cell": "td", "gridcell": "td", "columnheader": "th", "rowheader": "th"}


def restore_tags(page: PageModel) -> None:
    for element in page.having("role"):
        if element.tag in _PLAIN_TAGS:
            match element.get("role"):
                case "heading":
                    element.tag = f"h{min(max(tree.number(element, 'aria-level', 2), 1), 6)}"
                case "table" | "grid":
                    _restore_table(element)
                case "list":
                    _restore_list(element)


def _restore_table(table: Element) -> None:
    groups = [child for child in table if child.get("role") == "rowgroup"]
    rows = [row for child in table for row in (child if child.get("role") == "rowgroup" else [child])]
    if rows and all(row.get("role") == "row" and _has_only_cells(row) for row in rows):
        table.tag = "table"
        for group in groups:
            group.tag = "tbody"
        for row in rows:
            row.tag = "tr"
            for cell in row:
                cell.tag = _CELL_TAGS[cell.get("role", "")]


def _has_only_cells(row: Element) -> bool:
    return all(cell.get("role") in _CELL_TAGS for cell in row)


def _restore_list(items: Element) -> None:
    """A grid of cards is often marked as a list too, but reads better as sections."""
    if all(
        item.get("role") == "listitem" and item.tag in _PLAIN_TAGS and item.find("div") is None
        for item in items
    ):
        items.tag = "ul"
        for item in items:
            item.tag = "li"
