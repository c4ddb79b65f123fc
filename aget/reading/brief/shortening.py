"""`--brief` and `--links`: the same words with fewer addresses. Code is left as it is."""

import bisect
import re
from collections.abc import Iterator, Mapping
from itertools import accumulate
from typing import NamedTuple

from aget import urls
from aget.jobs.display import DisplayOptions
from aget.reading.brief import inline_links
from aget.reading.brief.inline_links import InlineLink
from aget.reading.brief.short_address import ShortAddresses

# A longer address carries data, such as the code of an example that it runs.
MAX_ADDRESS_CHARS = 150

_OPENS_BLOCK = re.compile(r"#{1,6}(?:\s|$)|>|[-+*](?:\s|$)|[-=]{2,}\s*$|~~~|\d{1,9}(?=[.)](?:\s|$))")
_CONTAINERS = re.compile(r"(?:[ >]|[-*+] |\d{1,9}[.)] )*+")
_SUBSCRIPTED = re.compile(r"(?<=[A-Za-z\d_\])])\[")
_ADDRESS = re.compile(r"[A-Za-z][\w+.-]*:|[/#]|\.\.?/")
_NEARBY = 40


class Edit(NamedTuple):
    start: int
    end: int
    text: str = ""


def shorten(markdown: str, page_url: str, display: DisplayOptions) -> str:
    """`page_url` is what short links are relative to, so the reply must show it."""
    return shorten_with_anchors(markdown, page_url, display, {})[0]


def shorten_with_anchors(
    markdown: str, page_url: str, display: DisplayOptions, anchors: Mapping[str, int]
) -> tuple[str, Mapping[str, int]]:
    """Also gives the places in the shorter text of the page's ids."""
    if not display.changes_text or "](" not in markdown:
        return markdown, anchors
    edits = _mended(markdown, sorted(_edits(markdown, page_url, display)))
    parts, position = [], 0
    for edit in edits:
        parts += [markdown[position : edit.start], edit.text]
        position = edit.end
    ends = [edit.end for edit in edits]
    saved = [0, *accumulate(edit.end - edit.start - len(edit.text) for edit in edits)]
    moved = {name: at - saved[bisect.bisect_right(ends, at)] for name, at in anchors.items()}
    return "".join(parts) + markdown[position:], moved


def _edits(markdown: str, page_url: str, display: DisplayOptions) -> Iterator[Edit]:
    short = ShortAddresses(page_url)
    linked = {"", short.of(urls.without_fragment(page_url))}
    for link in inline_links.find(markdown):
        address = markdown[link.address_start : link.address_end]
        if _SUBSCRIPTED.match(markdown, link.start) and not _ADDRESS.match(address):
            continue  # Such as `handlers[0](event)` in a plain text file.
        if display.links == "none" or (display.brief and link.is_image):
            yield from _as_text(link)
        elif display.links != "absolute":
            address = short.of(address)
            if display.links is None and (_page_of(address) in linked or len(address) > MAX_ADDRESS_CHARS):
                yield from _as_text(link)
            else:
                linked.add(_page_of(address))
                yield Edit(link.address_start, link.address_end, address)


def _page_of(address: str) -> str:
    return urls.without_fragment(address) + urls.route_fragment(address)


def _as_text(link: InlineLink) -> tuple[Edit, Edit]:
    return Edit(link.start, link.text_start), Edit(link.text_end, link.end)


def _mended(markdown: str, edits: list[Edit]) -> list[Edit]:
    """When markup is removed, the text on its two sides must not join into new markup."""
    joined: list[Edit] = []
    for edit in edits:
        if joined and joined[-1].end == edit.start and not joined[-1].text and not edit.text:
            edit = Edit(joined.pop().start, edit.end)
        joined.append(edit)
    mended, written, position = [], "\n", 0
    for number, edit in enumerate(joined):
        written = (written + markdown[position : edit.start])[-_NEARBY:]
        if not edit.text:
            room = joined[number + 1].start if number + 1 < len(joined) else len(markdown)
            edit = _seam(markdown, edit, written, position, room)
        mended.append(edit)
        written, position = written + edit.text, edit.end
    return mended


def _seam(markdown: str, cut: Edit, before: str, floor: int, room: int) -> Edit:
    after = markdown[cut.end : min(room, cut.end + _NEARBY)]
    if before[-1] == "`" == after[:1] and before[-2:-1] != "\\":
        if before[-2:-1] == "`" or after[1:2] == "`" or cut.start == floor:
            return cut._replace(text=" ")
        return Edit(cut.start - 1, cut.end + 1)  # Two spans of code become one.
    if before[-1] == "]" and after[:1] in ("(", ":") and before[-2:-1] != "\\":
        return cut._replace(text="\\")
    if before[-1] == "<" and after[:1].isalpha() and before[-2:-1] != "\\" and cut.start > floor:
        return Edit(cut.start - 1, cut.end, "\\<")
    if before[-1].isalnum() and after[:1].isalnum() and markdown.count("[", cut.start, cut.end):
        is_apart = markdown[cut.start] in "]!"  # Two links, or an image, side by side.
        return cut._replace(text=" " if is_apart else "")
    _, newline, line = before.rpartition("\n")
    if newline and line.strip().isdigit() and after[:2].rstrip() in (".", ")"):
        return cut._replace(text="\\")
    if newline and _CONTAINERS.fullmatch(line) and (opening := _OPENS_BLOCK.match(after)):
        digits = opening[0] if opening[0].isdigit() else ""
        return Edit(cut.start, cut.end + len(digits), digits + "\\")
    return cut
