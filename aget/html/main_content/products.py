"""Keeps the facts of a product, and each card of a listing whole, whatever the model makes of them."""

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import compress, islice

from aget.html.main_content.blocks import Box, PageBoxes
from aget.html.main_content.claims import Claims
from aget.html.metadata import money
from aget.html.metadata.offers import Offer
from aget.html.model import landmarks
from aget.html.tree import HEADINGS

MAX_FACT_SIZE = 200
MAX_CARD_SIZE = 900
MAX_BUY_BOX_SIZE = 600
MAX_SPECIFICATION_SIZE = 6000
MAX_REVIEWS_SIZE = 1500
MIN_CARDS, MIN_CARDS_OF_LISTING = 2, 4
MAX_CARD_DEPTH = 9
# The buy box reaches this many blocks beyond the title and the price.
BLOCKS_BEFORE, BLOCKS_AFTER = 3, 20

_FACT_NAME = re.compile(r"stock|availab|inventory|rating|variant|swatch|\bsku\b", re.IGNORECASE)
_FACT_TEXT = re.compile(
    r"in stock|out of stock|sold out|\bleft\b|available|back-?order|pre-?order|auf lager|lieferbar"
    r"|ausverkauft"
    r"|en stock|épuisé|disponib|agotado|esaurito|op voorraad|в наличии|在庫|out of 5|\d ?/ ?5\b"
    r"|\d\)? (?:reviews|ratings)"
    r"|^(?:size|colou?r|größe|farbe|taille|couleur|talla)\b",
    re.IGNORECASE,
)
_SIDE_PRICE = re.compile(
    r"ship|deliver|versand|livraison|envío|\bover\b|/mo|month|instal+ment|payments|total|spend", re.IGNORECASE
)
_SPECIFICATIONS = re.compile(
    r"specs?\b|specif|technical|tech-?data|attributes|dimensions|technische|caractéristiques|características",
    re.IGNORECASE,
)
_REVIEW = re.compile(r"(?<![pP])[rR]eview")


def keep_facts(page: PageBoxes, kept: list[bool], title: int, claims: Claims, has_price: bytes) -> None:
    offer, is_article = claims.offer, claims.is_article
    priced = list(filter(_has_price, compress(page.blocks, has_price)))
    groups = _card_groups(page, priced, title)
    foreign = {at for cards in groups for card in cards for at in range(card.first, card.last)}
    foreign |= {b.first for b in priced if b.items > 1 and b.links > 1 and len(money.amounts(b.text)) > 1}
    price = (
        None
        if offer is None
        else _own_price(page, [b for b in priced if b.first not in foreign], title, offer)
    )
    # With no price of its own, a page that only seems to sell one thing is a listing after all.
    if offer is None or (groups and price is None and not offer.prices):
        for cards in groups:
            if _is_listing(page, cards, kept, is_article, is_largest=cards is groups[0]):
                _keep_cards(page, cards, kept)
        return
    _set_reviews_aside(page, kept, title)
    wanted = {*_buy_box(page, title, price), *_specifications(page)}
    for at in wanted - foreign:
        kept[at] = True
    for at in foreign:
        kept[at] = False


def _set_reviews_aside(page: PageBoxes, kept: list[bool], title: int) -> None:
    """Many reviews would bury the product. They become an omitted part, and the rating stays."""
    boxes = [box for box in page.boxes if _REVIEW.search(box.classes + box.names) and box.first > title]
    places = {at for box in boxes for at in range(box.first, box.last)}
    if sum(page.blocks[at].size for at in places if kept[at]) > MAX_REVIEWS_SIZE:
        for at in places:
            kept[at] = False


def _has_price(block: Box) -> bool:
    return (
        (block.size <= MAX_FACT_SIZE or block.items > 0)
        and not block.has_code
        and money.has_price(block.text)
    )


def _card_groups(page: PageBoxes, priced: list[Box], title: int) -> list[list[Box]]:
    """Repeated records, each with a price and a link to another page. A cousin may be the buy box."""
    by_group: defaultdict[tuple[int, int], dict[Box, None]] = defaultdict(dict)
    for block in priced if len(priced) >= MIN_CARDS else ():
        for box in islice(page.ancestors(block), MAX_CARD_DEPTH):
            if page.size(box) > MAX_CARD_SIZE or box.first <= title < box.last:
                break
            if box.group:
                by_group[box.group, box.parent][box] = None
    groups, taken = [], set[int]()
    for cards in sorted(map(list, by_group.values()), key=len, reverse=True):
        targets = {_target(page, card) for card in cards} - {""}
        if len(targets) >= max(MIN_CARDS, len(cards) // 2) and taken.isdisjoint(card.first for card in cards):
            groups.append(cards)
            taken.update(at for card in cards for at in range(card.first, card.last))
    return groups


def _target(page: PageBoxes, card: Box) -> str:
    targets = (box.target for box in page.boxes[card.index : card.end])
    return next((target for target in targets if target[:1] not in ("", "#")), "")


def _is_listing(
    page: PageBoxes, cards: list[Box], kept: list[bool], is_article: bool, is_largest: bool
) -> bool:
    if 2 * sum(any(kept[card.first : card.last]) for card in cards) >= len(cards):
        return True
    in_frame = any(
        box.landmark in landmarks.FRAME or "menu" in box.classes
        for box in page.ancestors(cards[0])
        if box.index
    )
    return is_largest and len(cards) >= MIN_CARDS_OF_LISTING and not (is_article or in_frame)


def _keep_cards(page: PageBoxes, cards: list[Box], kept: list[bool]) -> None:
    for card in cards:
        blocks = page.blocks[card.first : card.last]
        names = [block for block in blocks if not _has_price(block)] or blocks
        name = max(
            names,
            key=lambda block: (
                block.tag in HEADINGS,
                "title" in block.classes or "name" in block.classes,
                block.link_size,
                block.size,
            ),
        )
        for block in (name, *filter(_has_price, blocks)):
            kept[block.first] = True


def _own_price(page: PageBoxes, priced: list[Box], title: int, offer: Offer) -> int | None:
    """The declared amount where it stands nearest to the title, or else the first price after it."""
    around_title = {box.index: height for height, box in enumerate(page.ancestors(page.blocks[title]))}

    def distance(block: Box) -> tuple[int, int]:
        height = next(around_title[box.index] for box in page.ancestors(block) if box.index in around_title)
        return height, abs(block.first - title)

    declared = [block for block in priced if not set(offer.prices).isdisjoint(money.amounts(block.text))]
    near = [
        b
        for b in priced
        if -BLOCKS_BEFORE <= b.first - title <= 2 * BLOCKS_AFTER and not _SIDE_PRICE.search(b.text)
    ]
    best = min(declared or near, key=distance, default=None)
    return best.first if best else None


def _buy_box(page: PageBoxes, title: int, price: int | None) -> Iterable[int]:
    """A small box around the title and the price stays whole. In a larger one, the facts do."""
    if price is not None:
        box = next(box for box in page.ancestors(page.blocks[price]) if box.first <= title < box.last)
        if box.index and page.size(box) <= MAX_BUY_BOX_SIZE:
            yield from range(title, box.last)
    for centre in {title, title if price is None else price}:
        for block in page.blocks[max(0, centre - BLOCKS_BEFORE) : centre + BLOCKS_AFTER]:
            names = f"{block.classes} {block.inner_classes} {page.boxes[block.parent].classes}"
            is_short = block.size <= MAX_FACT_SIZE or "product-variants" in block.classes
            is_beside = (
                price is not None
                and abs(block.first - price) <= 2
                and _has_price(block)
                and not _SIDE_PRICE.search(block.text)
            )
            if (
                block.first == price
                or is_beside
                or (is_short and (_FACT_NAME.search(names) or _FACT_TEXT.search(block.text)))
            ):
                yield block.first


def _specifications(page: PageBoxes) -> Iterable[int]:
    for box in page.boxes:
        before = page.blocks[box.first - 1] if 0 < box.first < box.last else None
        is_announced = (
            box.tag in ("table", "dl", "ul")
            and before
            and before.size < 40
            and _SPECIFICATIONS.search(before.text)
        )
        if (is_announced or _SPECIFICATIONS.search(box.classes + box.names)) and (
            4 * page.link_size(box) < page.size(box) <= MAX_SPECIFICATION_SIZE
        ):
            yield from range(box.first, box.last)
