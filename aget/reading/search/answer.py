"""`search --max-tokens`: the best passages themselves, each under its headings and its source."""

import re
from collections.abc import Callable
from typing import NamedTuple

from aget import urls
from aget.extraction import literal, tokens
from aget.jobs.display import DisplayOptions
from aget.reading import outline
from aget.reading.brief import shortening
from aget.reading.pagination import GAP, paginate
from aget.reading.search.page_index import Hit
from aget.reading.search.passages import is_prose

MAX_PASSAGES_TRIED = 40
MIN_SHARE_OF_BEST_SCORE = 0.1
MAX_HEADINGS = 3
# After this many, a passage keeps only a short example.
WHOLE_PASSAGES = 2
SHORT_EXAMPLE_CHARS = 350
# A passage is left out when this share of its wording has been shown already.
MAX_SHARE_REPEATED = 0.8

_VERSIONS = re.compile(r"\| Version \| Changes \|")


class HitPage(NamedTuple):
    """The page of a hit."""

    url: str
    title: str | None
    text: str
    anchors: dict[str, int]
    note: str = ""
    """What follows its address, such as its collection and version."""


class _Extract(NamedTuple):
    """The passages of one section, by their offsets."""

    head: str
    pieces: dict[tuple[int, int], str]

    def written(self) -> str:
        parts, last_end = [self.head], None
        for (start, end), piece in sorted(self.pieces.items()):
            parts += [GAP, piece] if last_end is not None and start - last_end > 10 else [piece]
            last_end = end
        return "\n\n".join(filter(None, parts))


def write_answer(
    hits: list[Hit],
    hit_page: Callable[[Hit], HitPage],
    max_tokens: int,
    display: DisplayOptions,
    mark: Callable[[Hit], str],
) -> str:
    """`mark` gives what stands before a passage's headings."""
    groups: dict[tuple[int, int, int, int], _Extract] = {}
    shown: set[tuple[str, ...]] = set()
    room = max_tokens
    for hit in (
        hit for hit in hits[:MAX_PASSAGES_TRIED] if hit.score >= MIN_SHARE_OF_BEST_SCORE * hits[0].score
    ):
        page, key = hit_page(hit), (hit.source, hit.page, hit.section, hit.definition_start)
        wording = _wording(page.text[hit.start : hit.end])
        if len(wording & shown) >= MAX_SHARE_REPEATED * len(wording):
            continue
        pieces = {
            span: shortening.shorten(text, page.url, display)
            for span, text in _pieces(hit, page.text, len(groups) >= WHOLE_PASSAGES)
        }
        if not any(pieces.values()) and len(hits) > 1:
            continue
        before = groups.get(key) or _Extract(f"{mark(hit)} {_head(hit, page)}", {})
        after = before._replace(pieces=_without_inner(before.pieces | pieces))
        cost = (
            tokens.count(after.written()) + 1 - (tokens.count(before.written()) + 1 if key in groups else 0)
        )
        if cost <= room:
            groups[key], room = after, room - cost
            shown |= wording
        elif not groups:
            return paginate(after.written(), 0, max_tokens)[0]
    return "\n\n".join(group.written() for group in groups.values())


def _head(hit: Hit, page: HitPage) -> str:
    headings = hit.trail.split(" › ") if hit.trail else [page.title or outline.UNTITLED]
    if len(headings) > MAX_HEADINGS:
        headings = [headings[0], *headings[1 - MAX_HEADINGS :]]
    anchor = (
        hit.definition_end and outline.anchors_by_offset(page.anchors).get(hit.definition_start)
    ) or hit.anchor
    source = literal.destination(with_anchor(page.url, anchor))
    return f"{literal.text(' › '.join(headings))}\nSource: {with_note(source, page.note)}"


def with_note(source: str, note: str) -> str:
    return f"{source} ({literal.text(note)})" if note else source


def with_anchor(url: str, anchor: str | None) -> str:
    """The URL with the anchor, unless its fragment is a single-page app's route."""
    return f"{urls.without_fragment(url)}#{anchor}" if anchor and not urls.route(url) else url


def _pieces(hit: Hit, text: str, is_minor: bool) -> list[tuple[tuple[int, int], str]]:
    """The passage and its signature, each valid Markdown even if cut from a code block or table."""
    section, start, end = (
        text[hit.section_start : hit.section_end],
        hit.start - hit.section_start,
        hit.end - hit.section_start,
    )
    blocks = [
        block
        for block in outline.blocks(section)
        if block.end > start and block.start < end and not block.level
    ]
    piece = ""
    if blocks:
        first, last = blocks[0], blocks[-1]
        piece = paginate(section[first.start : end], max(0, start - first.start), None)[0]
        piece += f"\n{last.fence}" if last.fence and end < last.end else ""
    piece = _trimmed(piece) if is_minor else piece
    signature = hit.definition_in(text)
    above = [((hit.definition_start, hit.definition_end), signature)] if signature else []
    return [*above, ((hit.start, hit.end), piece)]


def _trimmed(piece: str) -> str:
    """Drops long examples and tables of versions from a passage that also has prose."""
    blocks = [(block, piece[block.start : block.end]) for block in outline.blocks(piece)]
    if not any(is_prose(words) for _, words in blocks):
        return piece
    for block, words in reversed(blocks):
        if (block.fence and len(words) > SHORT_EXAMPLE_CHARS) or _VERSIONS.match(words):
            piece = piece[: block.start] + GAP + piece[block.end :]
    return piece


def _wording(markdown: str) -> set[tuple[str, ...]]:
    words = outline.plain(markdown).lower().split()
    return {tuple(words[at : at + 3]) for at in range(max(1, len(words) - 2))}


def _without_inner(pieces: dict[tuple[int, int], str]) -> dict[tuple[int, int], str]:
    """A signature that came along with a later passage may be part of an earlier one."""
    return {
        (start, end): piece
        for (start, end), piece in pieces.items()
        if not any(a <= start and end <= b and (a, b) != (start, end) for a, b in pieces)
    }
