"""A page's links without their hidden text. Their addresses stay, since a crawl needs them all."""

from aget.extraction.document import Link
from aget.html import links
from aget.html.model import landmarks
from aget.html.model.page import PageModel
from aget.html.tree import Element

_MENU_ROLES = ("menu", "menubar")


def find(roots: list[Element], resolve: links.Resolver, model: PageModel) -> tuple[list[Link], int]:
    """As `links.in_html`."""
    anchors = list(model.of_tag(*links.TAGS)) if roots == [model.root] else links.anchors_in(roots)
    found, count = links.of_anchors(anchors, resolve)
    # A person can unfold these.
    menus = {*model.landmarks.having(landmarks.NAVIGATION, landmarks.BANNER), *model.of_role(*_MENU_ROLES)}
    changed = {anchor: seen for anchor in anchors if (seen := model.shown(anchor)) is not anchor}
    for anchor in filter(model.is_hidden, anchors):
        if anchor in model.hiding or menus.isdisjoint(anchor.iterancestors()):
            changed[anchor] = anchor.makeelement("a", href=anchor.get("href", ""))
    if not changed:
        return found, count
    # A hidden link often has a visible twin, whose text will do.
    references = {anchor.get("href") for anchor in changed}
    twins = (changed.get(anchor, anchor) for anchor in anchors if anchor.get("href") in references)
    texts = {link.url: link.text for link in links.of_anchors(twins, resolve)[0]}
    return [
        link
        if (text := texts.get(link.url, link.text)) == link.text
        else Link(link.url, text, link.control, link.text)
        for link in found
    ], count
