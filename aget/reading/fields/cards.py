"""Picks a listing's cards from the page's groups: those of which each leads to a page of its own."""

import re
import statistics
from collections import Counter
from collections.abc import Collection

from aget.html import tree
from aget.html.metadata import money
from aget.html.model import landmarks
from aget.html.model.page import PageModel
from aget.html.tree import Element

MIN_CARDS = 3
MAX_CARD_CHARS = 2000
# Text beyond this length adds nothing to a card's score.
FULL_CARD_CHARS = 160
# A card may link to its author, its tags and its variants. With more, it is a row of cards or a menu.
MAX_PAGES_OF_CARD = 4

_FRAME_NAME = re.compile(
    r"(?i)(?<![a-z])(?:nav(?:bar|igation)?|(?:mega)?menu|footer|breadcrumbs?|facets?|pagination)(?![a-z])"
)
_ASIDE_NAME = re.compile(r"(?i)related|recommend|recently|sidebar|carousel|slider|swiper|trending|upsell")


def find_cards(page: PageModel, content_links: Collection[str], own_url: str) -> list[Element]:
    """`content_links` are the addresses in the page's main content, which the listing should share."""
    # A link to the same page with another query only sorts or filters the listing.
    own = ("", own_url.partition("?")[0])
    leading = tree.with_ancestors(
        link
        for link in page.body.iter("a")
        if page_of(link).partition("?")[0] not in own or _names_item(link)
    )
    groups = ([member for member in group.members if member in leading] for group in page.groups)
    scored = (_scored(page, cards, content_links) for cards in groups if len(cards) > 1)
    return _without_strays(max(scored, key=lambda group: group[0], default=(0, []))[1])


def _without_strays(cards: list[Element]) -> list[Element]:
    """Among cards with pictures and prices, a bare link is something else in the same markup."""
    full = [card for card in cards if card.find(".//img") is not None or money.has_price(tree.line_of(card))]
    typical = (
        statistics.median(sum(1 for _ in card.iter()) for card in full) if len(full) > len(cards) / 2 else 0
    )
    kept = set(full)
    return [card for card in cards if card in kept or sum(1 for _ in card.iter()) >= typical / 2]


def page_of(link: Element) -> str:
    """Variants of one item differ only in their query. An application's pages may differ after `#/`."""
    address = re.sub(r"#(?![/!].).*", "", link.get("href", ""))
    if not address.startswith(("http", "file:")):
        return ""
    return re.sub(r"[?&](?:variant|colou?r|size|dwvar_\w+)=.*", "", address)


def _names_item(link: Element) -> bool:
    return bool(re.search(r"[?&](?:\w*id|p|t|item|topic|title|product)=", page_of(link), re.IGNORECASE))


def main_link(card: Element) -> Element:
    """A card's main link: that of its heading, or else the one with the most text."""
    links = [link for link in card.iter("a") if page_of(link)]
    for link in links:
        if any(part.tag in tree.HEADINGS for part in (*link.iter(), link.getparent()) if part is not None):
            return link
    weights: Counter[str] = Counter()
    for link in links:
        weights[page_of(link)] += (
            10 + min(len(tree.line_of(link)), 80) + 30 * (link.find(".//img") is not None)
        )
    return max(links, key=lambda link: (weights[page_of(link)], len(tree.line_of(link))))


def _scored(
    model: PageModel, elements: list[Element], content_links: Collection[str]
) -> tuple[float, list[Element]]:
    members, cards, seen, score = set(elements), [], set(), 0.0
    for element in elements:
        text = tree.line_of(element)
        around = list(element.iterancestors())
        if not 0 < len(text) <= MAX_CARD_CHARS or not members.isdisjoint(around):
            continue
        if _is_in_frame(
            model, around, is_wanted=money.has_price(text) and element.find(".//img") is not None
        ):
            continue
        if (page := page_of(main_link(element))) in seen:
            continue
        seen.add(page)
        cards.append(element)
        is_aside = any(_ASIDE_NAME.search(tree.names(each)) for each in around[:-2])
        score += _worth(element, text) * (1 if page in content_links else 0.4) * (0.4 if is_aside else 1)
    is_enough = len(cards) >= MIN_CARDS or (len(cards) > 1 and money.has_price(tree.line_of(cards[0])))
    # Wrappers that hold the same add nothing, so more text decides between a card and its parts.
    return (score + sum(len(tree.line_of(card)) for card in cards) / 1e5, cards) if is_enough else (0, [])


def _worth(card: Element, text: str) -> float:
    pages = {page_of(link) for link in card.iter("a")} - {""}
    headings = sum(1 for _ in card.iter(*tree.HEADINGS))
    is_bare = card.tag == "p" or not len(card)
    worth = (0.25 + min(len(text), FULL_CARD_CHARS) / FULL_CARD_CHARS) * (0.2 if is_bare else 1)
    worth *= (3 if money.has_price(text) else 1) * (2 if card.find(".//img") is not None else 1)
    return worth * (1.5 if headings else 1) * min(1, MAX_PAGES_OF_CARD / len(pages))


def _is_in_frame(model: PageModel, ancestors: list[Element], is_wanted: bool) -> bool:
    """A grid may lie in a wrapper that is named after its filters, so names do not rule out a product."""
    for element in ancestors:
        if element.tag == "body" or (role := model.landmarks.get(element)) == landmarks.MAIN:
            break
        if role in (*landmarks.WAYS_OUT, landmarks.BANNER) or (not is_wanted and _is_menu(element)):
            return True
    return False


def _is_menu(element: Element) -> bool:
    """Wrappers of a whole page have names such as "has-menu" too."""
    return bool(_FRAME_NAME.search(tree.names(element))) and element.find(".//h1") is None
