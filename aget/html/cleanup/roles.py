"""Gives headings and lists that are built from `div`s and ARIA roles their own tags."""

from aget.html import tree
from aget.html.model.page import PageModel
from aget.html.tree import Element

_PLAIN_TAGS = ("div", "span", "p")


def restore_tags(page: PageModel) -> None:
    for element in page.having("role"):
        if element.tag in _PLAIN_TAGS:
            match element.get("role"):
                case "heading":
                    element.tag = f"h{min(max(tree.number(element, 'aria-level', 2), 1), 6)}"
                case "list":
                    _restore_list(element)


def _restore_list(items: Element) -> None:
    """A grid of cards is often marked as a list too, but reads better as sections."""
    if all(
        item.get("role") == "listitem" and item.tag in _PLAIN_TAGS and item.find("div") is None
        for item in items
    ):
        items.tag = "ul"
        for item in items:
            item.tag = "li"
