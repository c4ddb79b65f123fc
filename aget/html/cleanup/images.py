"""Gives each image its real address in `src`, and removes those that show nothing."""

import re

from aget.extraction.patterns import lazy
from aget.html import tree
from aget.html.model.page import PageModel
from aget.html.tree import Element

MAX_PIXEL_SIZE = 2
MAX_ICON_SIZE = 32

_LAZY_SOURCES = [f"data-{name}" for name in "src lazy-src original original-src lazy actualsrc echo".split()]
_SOURCE_SETS = ("data-srcset", "data-lazy-srcset", "srcset")
_PLACEHOLDER = lazy(
    r"(?:data|blob|about):|#?$|(?s:.*[/_-])?(?:spacer|blank|pixel|transparent|placeholder|1x1|loading|lazy)\.\w+$",
    re.IGNORECASE,
)
_CANDIDATE = lazy(r"([^\s,]\S*?)(?:,?$|,\s|\s+(\d+)[\d.]*[wx]\s*,?)")


def find_real_addresses(page: PageModel) -> None:
    unwanted = []
    for image in page.of_tag("img", "amp-img"):
        image.tag = "img"
        if _shows_nothing(image):
            unwanted.append(image)
        image.set("src", _address(image))
        noscript = image.getparent()
        if noscript is not None and noscript.tag == "noscript" and (twin := _twin(noscript)) is not None:
            unwanted.append(twin if image.get("src") else image)
    page.remove(unwanted)


def _twin(noscript: Element) -> Element | None:
    """The lazy image that a `noscript` stands in for."""
    for neighbour in (noscript.getprevious(), noscript.getnext()):
        if neighbour is not None and neighbour.tag in ("img", "picture"):
            image = next(neighbour.iter("img"), neighbour)
            if any(map(image.get, _LAZY_SOURCES)) or _PLACEHOLDER.match(image.get("src", "")):
                return neighbour
    return None


def _address(image: Element) -> str:
    for name in (*_LAZY_SOURCES, "src"):
        if (address := image.get(name, "").strip()) and not _PLACEHOLDER.match(address):
            return address
    sources = image.itersiblings("source", preceding=True) if tree.parent_tag(image) == "picture" else ()
    parent = image.getparent()
    # libxml2 does not know that `source` has no end tag.
    enclosing = [parent] if parent is not None and parent.tag == "source" else []
    for element in (image, *enclosing, *sources):
        for name in _SOURCE_SETS:
            listed = element.get(name, "").strip()
            if not listed.startswith("data:") and (candidates := _CANDIDATE.findall(listed[:5000])):
                return str(max(candidates, key=lambda candidate: float(candidate[1] or 1))[0])
    return ""


def _shows_nothing(image: Element) -> bool:
    sizes = [tree.number(image, name, -1) for name in ("width", "height")]
    largest = max(sizes)
    if largest < 0 or any(map(image.get, _LAZY_SOURCES)):
        return False
    return largest <= MAX_PIXEL_SIZE or (largest <= MAX_ICON_SIZE and not image.get("alt"))
