"""Features that cost more, and so are worked out only for a page that the first look leaves in doubt."""

import re
from collections import Counter
from itertools import accumulate, repeat
from operator import mul

from aget.html.main_content.claims import Claims
from aget.html.main_content.columns import Columns, counts, shares, shifted
from aget.html.main_content.features import Features
from aget.html.main_content.lexicon import text_words
from aget.html.metadata.money import has_price
from aget.html.tree import HEADINGS

_COMPARED_CHARS = 40
_MAX_BODY_CHARS = 100_000
_MIN_TOPIC_BYTES = 5
_READ_CHARS = 300
_DATE = re.compile(r"\b(?:19|20)\d\d\b|\d:\d\d")
_SHARING = re.compile(
    r"share|intent/|mailto:|whatsapp|facebook\.|twitter\.|instagram\.|t\.me/|subscri|newsletter|/tags?/|/categor"
)
_NOT_LETTERS = re.compile(r"\W+")
_ENCLOSURES = ("figure", "figcaption", "form", "header", "blockquote", "a")


def detail_columns(features: Features, claims: Claims, chances: list[float]) -> Columns:
    blocks, regions, sizes = features.page.blocks, features.regions, features.sizes
    openings = [block.text[:_READ_CHARS] for block in blocks]
    flags = {
        "has_price": list(map(has_price, openings)),
        "has_date": [bool(_DATE.search(text)) for text in openings],
        "is_linked_heading": [b.tag in HEADINGS and 2 * b.link_size > b.size for b in blocks],
        "is_all_link": [10 * block.link_size > 9 * block.size for block in blocks],
        **_agreement(openings, claims),
    }
    topic = _topic(features, claims, chances)
    own = {
        **{name: bytes(values) for name, values in flags.items()},
        "topic": shares(topic, repeat(1)),
        "stress_share": shares(
            [block.stress_size for block in blocks], [len(block.text) for block in blocks]
        ),
        "images": counts(_images_before(features)),
    }
    by_region = {
        **{name: shares(regions.sums(values), regions.lengths) for name, values in flags.items()},
        "topic": shares(regions.sums(map(mul, topic, sizes)), features.region_sizes),
        "images": counts(_images_inside(features)),
    }
    return {
        **own,
        **{f"before.{name}": shifted(column, -1) for name, column in own.items()},
        **{f"after.{name}": shifted(column, 1) for name, column in own.items()},
        "commas": counts([text.count(",") + text.count("，") + text.count("、") for text in openings]),
        "links": counts([block.links for block in blocks]),
        "is_upper": bytes([text.isupper() for text in openings]),
        "has_slash_or_bar": bytes([("/" in text or "©" in text) + 2 * ("|" in text) for text in openings]),
        "target": bytes([_kind_of_target(block.target) for block in blocks]),
        **_enclosures(features),
        **_other_articles(features),
        **{
            f"kind.{name}": features.by_kind(shares(features.kind_sums(v), features.kind_counts))
            for name, v in flags.items()
        },
        "kind.topic": features.by_kind(shares(features.kind_sums(topic), features.kind_counts)),
        "descriptions_so_far": counts(accumulate(flags["is_description"])),
        "declared_so_far": shares(accumulate(flags["is_declared"]), repeat(sum(flags["is_declared"]))),
        **regions.spread({f"detail.{name}": column for name, column in by_region.items()}),
        **{f"page.detail.{name}": column[:1] * len(blocks) for name, column in by_region.items()},
        "page.sells": bytes([claims.offer is not None]) * len(blocks),
        "page.declared_size": counts([len(claims.body) // 50]) * len(blocks),
    }


def _agreement(openings: list[str], claims: Claims) -> dict[str, list[bool]]:
    """Whether the page's own data holds a block's first words."""
    body, description = (_letters(text[:_MAX_BODY_CHARS]) for text in (claims.body, claims.description))
    starts = [
        _letters(text[: 2 * _COMPARED_CHARS])[:_COMPARED_CHARS] if len(text) > 25 else "" for text in openings
    ]
    # Each look reads the whole body, so there is a limit on how many.
    looks = _MAX_BODY_CHARS * 300 // (len(body) + 1)
    return {
        "is_declared": [
            bool(start) and number < looks and start in body for number, start in enumerate(starts)
        ],
        "is_description": [bool(start) and start in description for start in starts],
    }


def _letters(text: str) -> str:
    return _NOT_LETTERS.sub("", text)


def _topic(features: Features, claims: Claims, chances: list[float]) -> list[float]:
    """The share of a block's longer words that the title or other likely content also uses."""
    words = [
        {w for w in text_words(block.text) if len(w) >= _MIN_TOPIC_BYTES} for block in features.page.blocks
    ]
    likely = [chance > 0.5 for chance in chances]
    uses = Counter(word for own, is_likely in zip(words, likely, strict=True) if is_likely for word in own)
    uses.update(text_words(claims.title or "") + text_words(claims.description))
    once = set(uses)
    twice = {word for word, count in uses.items() if count > 1}
    return [
        len(own & (twice if is_likely else once)) / (len(own) + 1)
        for own, is_likely in zip(words, likely, strict=True)
    ]


def _images_before(features: Features) -> list[int]:
    """In the block, or between it and the block before."""
    found = [0] * (len(features.sizes) + 1)
    for box in features.page.boxes:
        found[box.first] += box.images
    return found[:-1]


def _images_inside(features: Features) -> list[int]:
    boxes = features.page.boxes
    running = [0, *accumulate(box.images for box in boxes)]
    return [running[box.end] - running[box.index] for box in features.regions.boxes]


def _kind_of_target(target: str) -> int:
    if not target:
        return 0
    return 1 if _SHARING.search(target) else 2 if target[0] == "#" else 3 if target[0] == "/" else 4


def _other_articles(features: Features) -> Columns:
    """A page may go on with the next story, under a title of the same kind as its own."""
    page, title = features.page, features.title
    kind = page.blocks[title].tag, page.blocks[title].classes
    titles = [
        at > title and (b.tag == "h1" or (b.tag, b.classes) == kind) for at, b in enumerate(page.blocks)
    ]
    sides = bytearray(len(titles))
    for box in page.boxes:
        if box.tag == "article" and box.first < box.last and sides[box.first] != 2:
            sides[box.first : box.last] = bytes([1 if box.first <= title < box.last else 2]) * (
                box.last - box.first
            )
    return {"titles_since_title": counts(accumulate(titles)), "article": bytes(sides)}


def _enclosures(features: Features) -> Columns:
    marks = {tag: bytearray(len(features.sizes)) for tag in _ENCLOSURES}
    for box in features.page.boxes:
        if box.tag in marks and box.first < box.last and not marks[box.tag][box.first]:
            marks[box.tag][box.first : box.last] = b"\x01" * (box.last - box.first)
    return {f"in_{tag}": bytes(column) for tag, column in marks.items()}
