"""Takes hidden text out of a page's links. Their addresses stay, since a crawl needs them all."""

from lxml import etree

from aget.extraction.document import Link
from aget.html import links
from aget.html.model import landmarks
from aget.html.model.page import PageModel
from aget.html.tree import Element

_MENU_ROLES = ("menu", "menubar")


def without_hidden(
    found: list[Link], roots: list[Element], resolve: links.Resolver, model: PageModel
) -> list[Link]:
    anchors = [anchor for root in roots for anchor in root.iter("a")]
    # A person can unfold these.
    menus = {*model.landmarks.having(landmarks.NAVIGATION, landmarks.BANNER), *model.of_role(*_MENU_ROLES)}
    changed = {anchor: seen for anchor in anchors if (seen := _as_seen(anchor, model, menus)) is not anchor}
    if not changed:
        return found
    # A hidden link often has a visible twin, whose text will do.
    references = {anchor.get("href") for anchor in changed}
    seen_anchors = (changed.get(anchor, anchor) for anchor in anchors if anchor.get("href") in references)
    texts = {link.url: link.text for link in links.in_html(seen_anchors, resolve)[0]}
    return [
        link
        if (text := texts.get(link.url, link.text)) == link.text
        else link._replace(text=text, text_with_hidden=link.text)
        for link in found
    ]


def _as_seen(anchor: Element, model: PageModel, menus: set[Element]) -> Element:
    if anchor in model.hiding or (model.is_hidden(anchor) and menus.isdisjoint(anchor.iterancestors())):
        return etree.Element("a", href=anchor.get("href", ""))
    return model.shown(anchor)
