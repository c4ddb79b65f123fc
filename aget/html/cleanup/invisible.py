"""Removes the elements and characters that no browser draws."""

from lxml import etree

from aget.extraction.patterns import lazy
from aget.html import tree
from aget.html.model.page import PageModel
from aget.html.tree import Element

MAX_SCRIPT_NOTICE_CHARS = 400

_MACHINERY = "script style template svg canvas noembed noframes datalist rp title link meta".split()
# Unicode's tag characters can spell out a whole sentence unseen; only a flag emoji needs them.
_TAG_CHARACTERS = lazy("(\U0001f3f4[\U000e0061-\U000e007a]{5}\U000e007f)|[\U000e0000-\U000e007f]")
_INVISIBLE = lazy(f"{_TAG_CHARACTERS.pattern}|[\xad\u200b\u2060\ufeff]")
_INVISIBLE_IN_UTF8 = (*map(str.encode, "\xad\u200b\u2060\ufeff"), b"\xf3\xa0")


def remove_machinery(page: PageModel) -> None:
    for element in page.chosen:
        if element.tag in _MACHINERY:
            element.tag = "pre" if element.tag in ("script", "style") else "div"
    etree.strip_elements(page.body, *_MACHINERY, with_tail=False)
    remove_frame_fallbacks(page.body)


def remove_frame_fallbacks(root: Element) -> None:
    for frame in root.iter("iframe"):
        frame.text = None


def open_noscript(page: PageModel) -> None:
    """A fallback is content; a plea to turn scripts on is not."""
    notices = []
    for noscript in page.of_tag("noscript"):
        text = tree.text_of(noscript)
        if len(text) < MAX_SCRIPT_NOTICE_CHARS and "javascript" in text.lower():
            notices.append(noscript)
        noscript.tag = "span"
    page.remove(notices)


def remove_invisible_characters(root: Element) -> None:
    text = etree.tostring(root, method="text", encoding="utf-8")
    if any(start in text for start in _INVISIBLE_IN_UTF8):
        for element in root.iter():
            unwanted = _TAG_CHARACTERS if element.tag == "pre" else _INVISIBLE  # Code stays exact.
            element.text = element.text and unwanted.sub(r"\1", element.text)
            element.tail = element.tail and _INVISIBLE.sub(r"\1", element.tail)


def without_invisible_characters(text: str) -> str:
    data = text.encode(errors="replace")
    return _INVISIBLE.sub(r"\1", text) if any(start in data for start in _INVISIBLE_IN_UTF8) else text
