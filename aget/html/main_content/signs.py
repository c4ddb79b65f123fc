"""Signs in a block's text that hold in any language: prices, dates, links and what the page declares."""

import re

from aget.html.main_content.blocks import Box
from aget.html.main_content.claims import Claims
from aget.html.metadata.money import has_price
from aget.html.tree import HEADINGS

_READ_CHARS = 300
_COMPARED_CHARS = 40
_MIN_COMPARED_CHARS = 25
_MAX_BODY_CHARS = 100_000
_DATE = re.compile(r"\d(?::\d\d|\d\d\d(?<=(?<!\d)(?:19|20)\d\d)(?!\d))")
_NOT_LETTERS = re.compile(r"\W+")


def read_signs(blocks: list[Box], claims: Claims) -> dict[str, bytes]:
    """For each sign, 1 for the blocks that have it."""
    openings = [block.text[:_READ_CHARS] for block in blocks]
    return {
        "has_price": bytes(map(has_price, openings)),
        "has_date": bytes(
            [b.has_time or bool(_DATE.search(text)) for b, text in zip(blocks, openings, strict=True)]
        ),
        "is_linked_heading": bytes([b.tag in HEADINGS and 2 * b.link_size > b.size for b in blocks]),
        "is_all_link": bytes([10 * block.link_size > 9 * block.size for block in blocks]),
        "is_declared": _declared(openings, f"{claims.description} {claims.body}"),
    }


def _declared(openings: list[str], declared: str) -> bytes:
    """Whether the page's own data holds a block's first words."""
    letters = _NOT_LETTERS.sub("", declared[:_MAX_BODY_CHARS])
    # Each look reads all that is declared, so there is a limit on how many.
    looks = _MAX_BODY_CHARS * 300 // len(letters) if letters else 0
    starts = [
        len(text) > _MIN_COMPARED_CHARS
        and _NOT_LETTERS.sub("", text[: 2 * _COMPARED_CHARS])[:_COMPARED_CHARS]
        for text in openings[:looks]
    ]
    return bytes([bool(start and start in letters) for start in starts]).ljust(len(openings), b"\0")
