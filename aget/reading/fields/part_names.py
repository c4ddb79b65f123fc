"""What the markup calls a part of a card."""

import re
from collections import Counter
from functools import lru_cache

from aget.html import tree
from aget.html.tree import Element

MAX_NAME_WORDS = 2
MIN_CLASSES_OF_PREFIX = 5

_DECLARING = ("itemprop", "data-label", "data-field")
_BY_TAG = {"time": "time", "address": "address", "cite": "source", "figcaption": "caption"}
_ROLES = ("status", "note", "term", "definition", "timer", "meter")
# A class that starts so belongs to a framework, whatever follows.
_FRAMEWORK = re.compile(
    r"(?:tw|twcss|css|sc|lh|position|focus|hover|color-(?:fg|bg|text|border)|jsx|svelte|ng|u|d|fa|is|has|no|not|bg|font|text|border|rounded|align|justify|items|self"
    r"|overflow|whitespace|leading|tracking|gap|space|col|float|line|object|cursor|[mp][trblxyse]?|[whz])-"
)
# These say how a part looks or where it lies, and not what it is.
_LAYOUT = frozenset(
    """absolute active auto base basic between black block blue body bold bottom box break btn button card
    cell center clearfix col column compact component container content dark default desktop detail
    details div el element ellipsis entry field first fixed flex fluid footer full gray green grey grid
    group grow header height hidden holder horizontal icon info inline inner italic item items js large
    last layout leading left lg light link list lowercase main md medium middle mini mobile module mui
    muted normal notranslate nowrap only orange outer primary product red regular relative right root
    row secondary section semibold shrink sm small span sr strong style styles text textoverflow tile
    tiny top trailing truncate typography ui underline uppercase value vertical visible visually white
    widget width words wrap wrapper xl xs yellow""".split()
)
# CSS Modules put a hash after the name.
_HASH = re.compile(r"_{2,3}(?=[\w-]{0,7}[\dA-Z])[\w-]{5,8}$")
_WORD = re.compile(r"[A-Z]?[a-z]+")


def declared_name(element: Element) -> str:
    """A name that the page gives to the value itself."""
    return next((name for key in _DECLARING if (name := element.get(key, "").strip(" :"))), "")


def prefixes_of(cards: list[Element]) -> frozenset[str]:
    """The words that start many classes, such as a shop's initials, and so tell no part from another."""
    names = {name for card in cards for part in card.iter() for name in tree.classes(part)}
    blocks = {name.partition("--")[0] for name in names}
    counts = Counter(word.lower() for block in blocks for word in _WORD.findall(block)[:1])
    return frozenset(word for word, count in counts.items() if count >= MIN_CLASSES_OF_PREFIX)


def implied_name(element: Element, prefixes: frozenset[str]) -> str:
    """From its classes, its role or its tag."""
    role = element.get("role", "")
    return (
        _of_classes(f"{element.get('data-testid', '')} {element.get('class', '')}", prefixes)
        or (role if role in _ROLES else "")
        or ("time" if element.get("datetime") else "")
        or ("author" if element.get("rel") == "author" or _follows_by(element) else "")
        or _BY_TAG.get(str(element.tag), "")
    )


def _follows_by(element: Element) -> bool:
    if element.tag != "a" or (parent := element.getparent()) is None:
        return False
    previous = element.getprevious()
    return ((parent.text if previous is None else previous.tail) or "").lower().split()[-1:] == ["by"]


@lru_cache(4096)
def _of_classes(classes: str, prefixes: frozenset[str]) -> str:
    for name in classes.split():
        # In `card__price--sale`, the part is the price.
        name = _HASH.sub("", name).partition("--")[0]
        if not _FRAMEWORK.match(name) and re.fullmatch(r"[A-Za-z_-]+", name):
            words = [word.lower() for word in _WORD.findall(name.rpartition("__")[2])]
            if len(words) > 1 and words[0] in prefixes:
                del words[0]
            if kept := [word for word in words if word not in _LAYOUT and (len(word) > 2 or word == "id")]:
                return "_".join(kept[-MAX_NAME_WORDS:])
    return ""
