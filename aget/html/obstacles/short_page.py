"""What a page says in its own voice, if that is little."""

import re
from typing import NamedTuple, Self

from lxml import etree

from aget.html import tree
from aget.html.model import landmarks
from aget.html.tree import Element

# A page that says more than this has content, whatever else it has.
MAX_CHARS = 1800

_UNSAID = frozenset("script style template svg select".split())
_UNSAID_ROLES = (landmarks.NAVIGATION, landmarks.FOOTER, landmarks.ASIDE, landmarks.DIALOG)
# A page about an obstacle quotes its words.
_QUOTING = frozenset("pre code samp kbd blockquote q".split())
_CONSENT_NAME = re.compile("cookie|consent|onetrust|gdpr")


class ShortPage(NamedTuple):
    root: Element
    title: str
    headings: list[str]
    text: str
    """Without links, quotations and the site's frame."""
    quoted_chars: int
    link_chars: int
    fields: list[Element]
    """Those outside the site's frame."""

    @classmethod
    def of(cls, root: Element) -> Self | None:
        said: list[str] = []
        headings, fields = [], []
        chars = quoted_chars = link_chars = 0
        walk = etree.iterwalk(tree.body_of(root), events=("start", "end"))
        for event, element in walk:
            text = element.tail if event == "end" else None
            if event == "end":
                pass
            elif _is_unsaid(element):
                walk.skip_subtree()
            elif element.tag in _QUOTING:
                quoted_chars += len(tree.line_of(element))
                walk.skip_subtree()
            elif element.tag == "a" and element.get("href"):
                link_chars += len(tree.line_of(element))
                walk.skip_subtree()
            elif element.tag in ("input", "textarea"):
                fields.append(element)
            else:
                text = element.text
                if element.tag in tree.HEADINGS:
                    headings.append(tree.line_of(element))
            if text and (words := " ".join(text.split())):
                said.append(words)
                chars += len(words)
            if chars + quoted_chars > MAX_CHARS:
                return None
        title = " ".join((root.findtext("head/title") or "").split())
        return cls(root, title, headings, " ".join(said), quoted_chars, link_chars, fields)

    @property
    def names(self) -> list[str]:
        """What the page calls itself: its first headings, and each part of its title."""
        parts = [self.title]
        for separator in (" | ", " - ", " – ", " — ", " · ", " :: ", " » ", " ‹ ", " • "):
            parts = [piece for part in parts for piece in part.split(separator)]
        return [*self.headings[:2], *parts]


def type_of(field: Element) -> str:
    return "textarea" if field.tag == "textarea" else field.get("type", "text").strip().lower()


def _is_unsaid(element: Element) -> bool:
    tag, role = element.tag, element.get("role")
    if tag in _UNSAID or ((role or tag in landmarks.TAGS) and landmarks.role_of(element) in _UNSAID_ROLES):
        return True
    names = tree.names(element).lower()
    return tag != "body" and (
        role == "menu"
        or (tag != "form" and "modal" in names and "modal" in names.split())
        or (tag == "div" and bool(_CONSENT_NAME.search(names)) and "cf-" not in names)
    )
