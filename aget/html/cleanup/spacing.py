"""Keeps the line breaks and indents that `white-space` shows: as a `pre` in code, and as `br` in prose."""

import re
from itertools import groupby

from lxml import etree

from aget.extraction.patterns import lazy
from aget.html import tree
from aget.html.model.page import PageModel
from aget.html.tree import Element

_LINE_CLASSES = frozenset("line token-line code-line ec-line cm-line".split())
_NOT_IN_CODE = ("table", "img", "ul", "pre", *tree.HEADINGS)
_NO_TEXT = ("table", "thead", "tbody", "tfoot", "tr", "ul", "ol", "dl")
_INDENT = lazy(r"^[\d ]*?(?:[ \xa0]{2}|\t)", re.MULTILINE)
# Coverage reports show these lines by colour alone.
_MISSED = frozenset("mis missed uncovered not-covered".split())


def restate(page: PageModel) -> None:
    styles = page.styles.by_element
    # An element may have only the longhand `white-space-collapse`.
    preserving = page.styles.having("white-space", "pre", "break-spaces")
    values = {element: styles[element].get("white-space", "pre-wrap") for element in preserving}
    spaced = [
        element
        for element in values
        if element.tag not in ("pre", "textarea", "html")
        and (above := list(element.iterancestors()))
        and above[-1] is page.root
        and not any(each.tag == "pre" for each in above)
    ]
    fonts = page.styles.of(tree.with_ancestors(spaced), "font-family")
    rows = set[Element]()
    for element in spaced:
        if next(element.iterancestors("pre"), None) is not None:
            continue
        text, value = block_text(element).strip("\n").rstrip(), values[element]
        is_code = value != "pre-line" and next(element.iterdescendants(*_NOT_IN_CODE), None) is None
        is_code = is_code and (
            _is_monospace(element, fonts) or (value == "pre" and bool(_INDENT.search(text)))
        )
        if "\n" not in text.strip():
            rows.update([_row_of(element)] if is_code else ())
        elif not is_code:
            _break_lines(element, page)
        elif element.tag in ("div", "p", "code", "span"):
            element.tag = "pre"
        else:
            tree.wrap_content(element, "pre")
    for box in dict.fromkeys(row.getparent() for row in rows):
        for is_row, group in groupby(list(() if box is None else box), key=rows.__contains__):
            if is_row and _is_listing(lines := list(group)):
                _join(lines)


def block_text(block: Element) -> str:
    plain = tree.text_of(block)
    if next(block.iterdescendants("br", "div", "p", "li", "tr"), None) is None and (
        "\n" in plain.strip() or not any(map(_is_line, block.iter("span")))
    ):
        return plain
    # Lines are elements here. Each ends in one newline, whether or not the markup has one too.
    parts: list[str] = []
    starts: list[int] = []
    for event, element in etree.iterwalk(block, events=("start", "end")):
        is_line = element is not block and _is_line(element)
        at_line_start = not parts or parts[-1].endswith("\n")
        if event == "start":
            if element.tag == "br" or (is_line and not at_line_start):
                parts.append("\n")
            starts.append(len(parts))
            text = element.text
        else:
            is_empty = starts.pop() == len(parts)
            if is_line and (not at_line_start or (is_empty and _is_marked_line(element))):
                parts.append("\n")
            text = None if element is block else element.tail
            if is_line and text and not text.strip():
                text = None
        if text:
            parts.append(text)
    return "".join(parts)


def _is_marked_line(element: Element) -> bool:
    return element.get("data-line") is not None or not _LINE_CLASSES.isdisjoint(tree.classes(element))


def _is_line(element: Element) -> bool:
    return element.tag in ("div", "p", "li", "tr") or _is_marked_line(element)


def _is_monospace(element: Element, fonts: dict[Element, dict[str, str]]) -> bool:
    for each in (element, *element.iterancestors()):
        if (font := fonts.get(each, {}).get("font-family", "inherit")) != "inherit":
            return bool(re.search("mono(?!type)|courier|consol|menlo|monaco", font))
        if each.tag in ("code", "tt", "samp"):
            return True
    return False


def _row_of(element: Element) -> Element:
    """A line's code may have a box of its own, beside its number."""
    parent = element.getparent()
    if parent is None or len(parent) > 3 or parent.tag not in ("div", "p", "li"):
        return element
    beside = tree.text_of(parent).replace(tree.text_of(element), "", 1).strip()
    return parent if beside.isdecimal() or (not beside and element.tag not in tree.BLOCK_TAGS) else element


def _is_listing(lines: list[Element]) -> bool:
    if len(lines) < 2 or any(e.tag not in ("div", "p", "li") or (e.tail or "").strip() for e in lines):
        return False
    return len({line.tag for line in lines}) == 1 and not any(line.get("role") for line in lines)


def _join(lines: list[Element]) -> None:
    lines[0].addprevious(block := etree.Element("pre"))
    block.extend(lines)
    numbers = []
    for line in lines:
        line.set("data-line", "")
        if len(line) and not _MISSED.isdisjoint(tree.classes(line)):
            numbers.append(tree.line_of(line[0]))
    if numbers and all(map(str.isdecimal, numbers)):
        block.addnext(note := etree.Element("p"))
        note.text = f"Lines marked as missed: {', '.join(numbers)}"


def _break_lines(root: Element, page: PageModel) -> None:
    waiting = [root]
    while waiting:
        element = waiting.pop()
        children = list(element)
        waiting += [
            child
            for child in children
            if child.tag not in ("pre", "aget-math")
            and "white-space" not in page.styles.by_element.get(child, ())
        ]
        for child in (None, *children) if element.tag not in _NO_TEXT else ():
            first, *lines = ((element.text if child is None else child.tail) or "").split("\n")
            if not lines:
                continue
            if child is None:
                element.text = first
            else:
                child.tail = first
            for line in reversed(lines):
                (br := etree.Element("br")).tail = line
                if child is None:
                    element.insert(0, br)
                else:
                    child.addnext(br)
