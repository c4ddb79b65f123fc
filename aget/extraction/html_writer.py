"""The `html` format: the page's own markup without scripts, styles and most attributes."""

import html

from lxml import etree

from aget.extraction.links import Resolver
from aget.extraction.tree import Element

_DROPPED_TAGS = ("script", "style", "link", "meta", "noscript", "base")
_KEPT_ATTRIBUTES = frozenset("src href alt title width height class id".split())


def write_html(roots: list[Element], resolve: Resolver) -> str:
    """One root gives its inner HTML, several their outer HTML."""
    roots = [root for root in roots if root.tag not in _DROPPED_TAGS]
    for root in roots:
        etree.strip_elements(root, *_DROPPED_TAGS, with_tail=False)
        for element in root.iter():
            _clean_attributes(element, resolve)
    if len(roots) == 1 and (roots[0].text or len(roots[0])):
        inner = "".join(etree.tostring(child, method="html", encoding="unicode") for child in roots[0])
        return (html.escape(roots[0].text or "", quote=False) + inner).strip()
    outer = (etree.tostring(root, method="html", encoding="unicode", with_tail=False) for root in roots)
    return "\n".join(markup for markup in outer if markup != "<body></body>")


def _clean_attributes(element: Element, resolve: Resolver) -> None:
    kept = [(name, value) for name, value in element.items() if name in _KEPT_ATTRIBUTES]
    element.attrib.clear()
    for name, value in kept:
        if name in ("href", "src") and not value.startswith("#"):
            value = resolve(value) or value
            if value.startswith(("javascript:", "data:")):
                continue
        element.set(name, value)
