"""Footnotes become `[1]` at both ends, and admonitions become quotes under their title."""

import re

from lxml import etree

from aget.extraction.patterns import lazy
from aget.html import tree
from aget.html.tree import Element

MAX_LABEL_CHARS = 14

_LABEL = lazy(r"\[?\s*(\d{1,4}|[a-z*†‡]{1,2}|note \d+)\s*\]?")
_FOOTNOTE = lazy(r"footnote|noteref|\bfnref|^#(?:user-content-)?(?:fn|ftn|cite_note|note)", re.IGNORECASE)
_RETURN_MARKS = "↩↑^⤴\ufe0e\ufe0f "
_KINDS = frozenset("note tip hint warning caution danger important attention seealso".split())
_BOXES = frozenset(
    "admonition admonitionblock callout markdown-alert theme-admonition custom-block notecard "
    "starlight-aside".split()
)
_NAMES = _KINDS | _BOXES
_TITLE = lazy("title|heading|header|label", re.IGNORECASE)


def mark_footnotes(root: Element) -> None:
    returns = []
    for link in root.iter("a"):
        if not (href := link.get("href", "")).startswith("#"):
            continue
        if len(text := tree.line_of(link)) > MAX_LABEL_CHARS:
            continue
        is_raised = tree.parent_tag(link) == "sup" or link.find("sup") is not None
        is_return = link.get("role") == "doc-backlink"
        if text and not text.strip(_RETURN_MARKS):
            returns.append(link)
        elif (label := _LABEL.fullmatch(text)) and (
            is_raised or is_return or _FOOTNOTE.search(f"{href} {link.get('class')} {link.get('role')}")
        ):
            is_bracketed = (link.tail or "").startswith("]")
            link.clear(keep_tail=True)
            link.tag, link.text = "span", label[1] if is_bracketed else f"[{label[1]}]"
    tree.remove(root, returns)
    for note in root.iter("aside", "div", "li", "section"):
        if note.get("role") == "doc-footnote":
            _join_label(note)


def _join_label(note: Element) -> None:
    paragraph = note.find("p")
    if paragraph is not None and note[0].tag == "span" and "label" in tree.classes(note[0]):
        label = note[0]
        label.tail, paragraph.text = " " + (paragraph.text or ""), None
        paragraph.insert(0, label)


def quote_admonitions(root: Element) -> None:
    for box in root.iter("div", "aside", "section"):
        names = box.get("class", "").lower().split()
        if _NAMES.isdisjoint(names):
            continue
        has_title = len(box) > 0 and (box[0].tag in tree.HEADINGS or _TITLE.search(box[0].get("class", "")))
        if not has_title and _BOXES.isdisjoint(names):
            continue
        box.tag = "blockquote"
        if has_title and box[0].tag in ("p", "div"):
            box[0].tag = "summary"
        elif not has_title and (kinds := sorted(_KINDS.intersection(names))):
            title = etree.Element("summary")
            title.text, title.tail, box.text = kinds[0].capitalize(), box.text, None
            box.insert(0, title)
