"""Reads style sheets as a desktop browser does, as far as they bear on what the text says."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property, lru_cache
from typing import NamedTuple

from aget.html import tree
from aget.html.model import selectors
from aget.html.tree import Element

# As in aget's browser.
WINDOW_WIDTH = 1280

Style = dict[str, str]

_COMMENT = re.compile(r"/\*[^*]*+(?:\*(?!/)[^*]*+)*+(?:\*/)?")
_WIDTH = re.compile(r"\(\s*(?:(min|max)-(?:device-)?width\s*:|width\s*([<>])=?)\s*([\d.]{1,8})(px|r?em)\s*\)")
_ANY_SCREEN = re.compile(
    r"\b(?:only|screen|all|and)\b|\(\s*(?:prefers-color-scheme:\s*light|hover:\s*hover)\s*\)|\s"
)
# Only a rule with one of these values can give an element a mark.
_MARKING = re.compile(
    r";(?:display:(?:none|grid)|[a-z-]*visibility:[hc]|[a-z-]+:-\d{3}|clip(?:-path)?:|transform:scale\(0\)"
    r"|(?:opacity|font-size|(?:max-)?(?:height|width)):(?:0(?:\.0+)?[a-z%]*|[12]p[xt])[;!]|white-space:(?:pre|break)"
    r"|color:(?:transparent|rgba\([\d,]+,0\)|([^;]++).{0,200};background(?:-color)?:\1;)"
    r"|background(?:-color)?:([^;]++).{0,200};color:\2;"
    r"|text-decoration[^;]*through|list-style[^;]*er-|counter-reset|content:[^;]*counter)"
)
_WHITE = re.compile(r"(?<=:)(?:#fff(?:fff)?|rgb\(255,255,255\))(?![^;!])")
_BLACK = re.compile(r"(?<=:)(?:#000(?:000)?|rgb\(0,0,0\))(?![^;!])")
_BRACES_IN_QUOTES = re.compile(r"""content:\s*(["'])[{}]+\1""")
_LABEL = re.compile(r"::?(?:before|marker)")
_ARGUMENTS = re.compile(r"\([^()}]*\)")
_ATTRIBUTE = re.compile(r"\[(?<!\\\[)[^\]}]*\]")
# Properties that say the same thing, as far as it matters here, so that the later one wins.
_SAME_PROPERTIES = {
    "list-style": "list-style-type",
    "text-decoration-line": "text-decoration",
    "font": "font-family",
    "background-color": "background",
    "overflow-y": "overflow",
    "-webkit-user-select": "user-select",
    "-webkit-background-clip": "background-clip",
}


class StyleRule(NamedTuple):
    order: int
    selectors: str
    declarations: str
    applies: bool
    """False if it holds only under a condition that the markup cannot decide."""


class Stylesheet:
    def __init__(self, text: str) -> None:
        self.rules = list(_rules(_BRACES_IN_QUOTES.sub("", _COMMENT.sub("", text))))
        self.marking = [rule for rule in self.rules if rule.applies and _MARKING.search(rule.declarations)]

    @cached_property
    def by_name(self) -> Mapping[str, list[StyleRule]]:
        """The rules by what they style: a `.class` or `#id`, or else a tag, or else ''."""
        found = defaultdict(list)
        text = "}".join([rule.selectors for rule in self.rules])
        text = _ATTRIBUTE.sub(":", _ARGUMENTS.sub("", _ARGUMENTS.sub("", text)))
        for sign in ">+~\t\n\r":
            text = text.replace(sign, " ")
        for rule, listed in zip(self.rules, text.split("}"), strict=False):
            for selector in listed.split(","):
                name = selectors.NAMES.search(last := selector.rstrip().rpartition(" ")[2])
                key = selectors.unescaped(name[0]) if name else last.partition(":")[0].strip("*").lower()
                found[key].append(rule)
        return found


def of_page(root: Element, linked: Mapping[str, str]) -> list[Stylesheet]:
    """In the page's order. `linked` has the text of each sheet that was fetched, by its `href`."""
    texts = (
        linked.get(element.get("href", "")) if element.tag == "link" else element.text
        for element in root.iter("style", "link")
        if is_in_use(element)
    )
    return [_parsed(text) for text in texts if text]


def excerpts(linked: Mapping[str, str], used: set[StyleRule]) -> dict[str, str]:
    """The sheets cut down to these rules. Those that hold only sometimes stay under a condition."""
    found = defaultdict[str, str](str)
    for href, text in linked.items() if used else ():
        rules = _parsed(text).rules
        for rule in sorted(used):
            if rule in rules[(place := bisect_left(rules, rule)) : place + 1]:
                written = f"{rule.selectors.strip()}{{{rule.declarations.strip(';')}}}"
                found[href] += written if rule.applies else f"@container{{{written}}}"
    return dict(found)


def is_in_use(element: Element) -> bool:
    """Whether a `style` or `link` element is a style sheet for this screen."""
    if element.tag == "link" and element.get("rel", "").lower().split() != ["stylesheet"]:
        return False
    is_off = element.get("disabled") is not None or tree.parent_tag(element) in ("noscript", "template")
    return not is_off and _fits_screen(element.get("media", "").lower()) is True


@lru_cache(maxsize=4096)
def declarations(text: str) -> Style:
    """Values are in lower case, with no spaces. The result is shared, so it must not be changed."""
    pairs = (part.partition(":") for part in _plain(_COMMENT.sub("", text)).split(";"))
    return {_SAME_PROPERTIES.get(name, name): value for name, _, value in pairs if value}


def _plain(text: str) -> str:
    text = "".join(text.lower().split())
    return _BLACK.sub("black", _WHITE.sub("white", text)) if "background" in text else text


# The pages of a site share their sheets.
_parsed = lru_cache(maxsize=64)(Stylesheet)


def _rules(text: str) -> Iterator[StyleRule]:
    conditions: list[bool | None] = [True]
    for order, chunk in enumerate(text.split("}")):
        *heads, body = chunk.split("{")
        if not heads:
            conditions = conditions[:-1] or [True]
            continue
        for head in heads[:-1]:
            outer, inner = conditions[-1], _condition(head.rpartition(";")[2].strip().lower())
            conditions.append(False if False in (outer, inner) else outer and inner)
        if conditions[-1] is not False and "@" not in (head := heads[-1].rpartition(";")[2]).lstrip()[:1]:
            # The label that is drawn before an item counts as a property of the item.
            if "counter" in body and _LABEL.search(head):
                head, body = _LABEL.sub("", head), f"content:{declarations(body).get('content', '')}"
            yield StyleRule(order, head, f";{_plain(body)};", bool(conditions[-1]))


def _condition(head: str) -> bool | None:
    """Whether the rules inside a block hold. None if that is not known, as for nested rules."""
    if head.startswith("@media"):
        return _fits_screen(head.removeprefix("@media"))
    if head.startswith("@layer") or (head.startswith("@supports") and "not" not in head):
        return True
    return False if "keyframes" in head else None


@lru_cache(maxsize=256)
def _fits_screen(media: str) -> bool | None:
    verdicts = set[bool | None]()
    for query in media.split(","):
        fits = "print" not in query.split()[:2]
        for bound, sign, number, unit in _WIDTH.findall(query):
            pixels = float(number.rstrip(".") if number.count(".") < 2 and number != "." else 0)
            pixels *= 1 if unit == "px" else 16
            fits &= pixels <= WINDOW_WIDTH if bound == "min" or sign == ">" else pixels >= WINDOW_WIDTH
        if query.lstrip().startswith("not") or (fits and _ANY_SCREEN.sub("", _WIDTH.sub("", query))):
            verdicts.add(None)
        else:
            verdicts.add(fits)
    return True if True in verdicts else None if None in verdicts else False
