"""The `text` format: blocks apart, code as it stands, table cells between tabs."""

import re

from lxml import etree

from aget.html.tree import BLOCK_TAGS, Element

_SPACES = re.compile(r"[ \t\r\n]+")
_LINE_TAGS = frozenset(("li", "tr", "dt", "dd", "br"))
_CELL, _LINE, _PARAGRAPH = "\t", "\n", "\n\n"
_STRENGTH = {"": 0, " ": 1, _CELL: 2, _LINE: 3, _PARAGRAPH: 4}


def write_text(roots: list[Element]) -> str:
    parts: list[str] = []
    gap = ""
    in_pre = in_cell = 0

    def separate(by: str) -> None:
        nonlocal gap
        gap = max(gap, by, key=_STRENGTH.__getitem__)

    def add(text: str | None) -> None:
        nonlocal gap
        spaced = text if in_pre else _SPACES.sub(" ", text or "")
        if spaced and not in_pre and spaced[0] == " ":
            separate(" ")
        if words := (spaced if in_pre else spaced and spaced.strip(" ")):
            parts.append(gap + words if parts else words)
            gap = " " if not in_pre and words != (spaced or "").lstrip(" ") else ""

    for root in roots:
        for event, element in etree.iterwalk(root, events=("start", "end")):
            tag, step = element.tag, 1 if event == "start" else -1
            if tag in ("td", "th"):
                in_cell += step
                separate(_CELL)
            elif tag in _LINE_TAGS:
                separate(_LINE)
            elif tag in BLOCK_TAGS:
                separate(" " if in_cell else _PARAGRAPH)
            elif tag in ("button", "label"):
                separate(" ")
            elif tag == "aget-page":
                separate(_PARAGRAPH)
                element.text = f"[page {element.text}]"
            if tag == "pre":
                in_pre += step
                if step < 0 and parts:
                    parts[-1] = parts[-1].rstrip("\n")
            if event == "start" or element is not root:
                add(element.text if event == "start" else element.tail)
        separate(_PARAGRAPH)
    return "".join(parts).strip("\n")
