"""Keeps the meaning of typography that Markdown lacks."""

import re

from aget.html import tree
from aget.html.tree import Element

_NEEDS_NO_MARK = re.compile(r"\W*|st|nd|rd|th|e|er|re|TM|SM|\[.*\]", re.DOTALL)
_LABEL_TAGS = ("span", "a", "small", "time")
_ONE_TERM = re.compile(r"[-−+]?\w+")


def mark_signatures(root: Element) -> None:
    """An API reference's signature is one piece of code, however it is styled."""
    for term in root.iter("dt"):
        if "sig" in tree.classes(term):
            text = tree.line_of(term)
            term.tag, term.text, term[:] = "p", None, []
            term.append(code := term.makeelement("code"))
            code.text = text
            if (definitions := term.getparent()) is not None and definitions.tag == "dl":
                definitions.tag = "div"


def spell_out_scripts(root: Element) -> None:
    """2<sup>80</sup> must not read as 280."""
    for script in list(root.iter("sup", "sub")):
        text = tree.line_of(script)
        if (len(script) and script.find(".//a") is not None) or _NEEDS_NO_MARK.fullmatch(text):
            continue
        mark = "^" if script.tag == "sup" else "_"
        script.clear(keep_tail=True)
        script.text = mark + text if _ONE_TERM.fullmatch(text) else f"{mark}({text})"


def part_labels(root: Element) -> None:
    """Style sheets set a name apart from the date or price that touches it in the markup."""
    for left in root.iter(*_LABEL_TAGS):
        if left.tail or (right := left.getnext()) is None or right.tag not in _LABEL_TAGS:
            continue
        are_links = left.tag == right.tag == "a" and left.get("href") != right.get("href")
        are_unlike = are_links or left.get("class") != right.get("class")
        if are_unlike and _would_run_together(tree.text_of(left), tree.text_of(right), are_links):
            left.tail = " " if next(left.iterancestors("code", "kbd", "samp", "tt"), None) is None else None


def _would_run_together(left: str, right: str, are_links: bool) -> bool:
    """A single letter is a drop cap or part of an animation, and a small letter continues a word."""
    if len(left) < 2 or len(right) < 2 or not left[-1].isalnum():
        return False
    return (
        right[0].isupper()
        or (right[0].isdigit() and left[-1].isalpha())
        or (are_links and right[0].islower())
    )
