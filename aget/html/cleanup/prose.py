"""Keeps the meaning of typography that Markdown lacks."""

import re

from aget.extraction.patterns import lazy
from aget.html import tree
from aget.html.tree import Element

_NEEDS_NO_MARK = lazy(r"\W*|st|nd|rd|th|e|er|re|TM|SM|\[.*\]", re.DOTALL)
_ONE_TERM = lazy(r"[-−+]?\w+")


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
