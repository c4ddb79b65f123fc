"""Finds a page's main content."""

from lxml import etree

from aget.extraction.tree import Element


def prune(body: Element, title: str | None) -> None:
    """Remove the clutter from the body, in place."""
    etree.strip_elements(body, "nav", "footer", "aside", with_tail=False)
