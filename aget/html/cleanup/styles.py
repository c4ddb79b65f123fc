"""Tells from CSS, as far as a page carries it in itself, what a reader cannot see."""

import re
from typing import NamedTuple

_HIDES = re.compile(
    r";(?:display:none|visibility:(?:hidden|collapse)|content-visibility:hidden"
    r"|(?:left|right|top|text-indent|margin-left|margin-top):-(?:\d{4}|9\d\d(?!\d)|\d{3}r?em)"
    r"|clip:rect\([01](?:px)?,?[01](?:px)?,?[01]|clip-path:inset\((?:50|100)%|transform:scale\(0\))"
)
_ZERO = r"(?:0+|0*\.0\d*)(?:[a-z]+|%)?(?:;|!|$)"
_CLEAR = re.compile(rf";opacity:{_ZERO}")
_ANIMATED = re.compile("transform|transition|animation|will-change")
_FLAT = re.compile(rf";(?:max-)?(?:height|width):(?:{_ZERO}|1px)")
_UNREADABLE = re.compile(rf";(?:font-size:(?:{_ZERO}|[12]p[xt])|color:(?:transparent|rgba\([\d,]+,0\)))")
_COLOUR = re.compile(r";(color|background(?:-color)?):([^;!]+)")
_SAME_COLOURS = {"#fff": "white", "#ffffff": "white", "rgb(255,255,255)": "white"}
_SAME_COLOURS |= {"#000": "black", "#000000": "black", "rgb(0,0,0)": "black"}

_COMMENT = re.compile(r"/\*[^*]*+(?:\*(?!/)[^*]*+)*+(?:\*/)?")
_SIMPLE_SELECTOR = re.compile(r"(?:([.#]?[\w-]+)\s+)?([a-z0-9]*)([.#][\w-]+)")
_NAME = re.compile(r"[.#][\w-]+")
_SHOWS = re.compile(r"display:(?!none)|visibility:visible|opacity:(?!0[;!]|0$)|max-height:(?!0)")


class HidingRule(NamedTuple):
    within: str
    """The tag, `.class` or `#id` of an ancestor, if the rule names one."""
    tag: str
    name: str
    """A `.class` or `#id`."""
    only_own_text: bool


def compact(style: str) -> str:
    """Each declaration follows a semicolon, which a pattern finds far faster than the edge of a word."""
    return ";" + "".join(_COMMENT.sub("", style).lower().split())


def hides(style: str) -> bool:
    """Whether compact declarations hide an element with all that is in it."""
    return bool(
        _HIDES.search(style)
        or (_CLEAR.search(style) and not _ANIMATED.search(style))
        or ("overflow:hidden" in style and "padding" not in style and _FLAT.search(style))
    )


def hides_own_text(style: str) -> bool:
    """Whether they hide its text, which a descendant's own style could show again."""
    if "background-clip" in style:  # Text painted with a gradient.
        return False
    colours = {name[0]: _SAME_COLOURS.get(value, value) for name, value in _COLOUR.findall(style)}
    unseen = len(colours) == 2 and colours["c"] == colours["b"] and colours["c"] not in ("inherit", "initial")
    return unseen or bool(_UNREADABLE.search(style))


def hiding_rules(stylesheet: str, used: set[str]) -> list[HidingRule]:
    """The rules that hide what no rule shows again.

    Most of a style sheet is for other pages, so only rules with one of the `used` names are read.
    """
    hidden, shown = [], set()
    depth = 0
    for rule in _COMMENT.sub("", stylesheet).split("}"):
        depth += rule.count("{") - 1
        head, _, declarations = rule.rpartition("{")
        if not _is_worth_reading(declarations):
            continue
        selectors = head.rpartition("{")[2].rpartition(";")[2]
        if used.isdisjoint(names := _NAME.findall(selectors)):
            continue
        wholly, own_text, shows = _effects(declarations)
        # A rule inside @media holds only on some screens.
        if (wholly or own_text) and depth <= 0:
            simple = map(_SIMPLE_SELECTOR.fullmatch, map(str.strip, selectors.split(",")))
            hidden += [
                HidingRule(match[1] or "", match[2], match[3], not wholly) for match in simple if match
            ]
        elif shows:
            shown.update(names)
    return [rule for rule in hidden if rule.name in used and rule.name not in shown]


def _is_worth_reading(declarations: str) -> bool:
    """Several times as fast as a pattern."""
    return (
        "display" in declarations
        or "font-size" in declarations
        or "height" in declarations
        or "absolute" in declarations
        or "opacity" in declarations
        or "visibility" in declarations
        or "text-indent" in declarations
    )


def _effects(declarations: str) -> tuple[bool, bool, bool]:
    """Whether they hide an element, hide its own text, or show it."""
    style = compact(declarations)
    wholly, own_text = hides(style), hides_own_text(style)
    return wholly, own_text, not (wholly or own_text) and bool(_SHOWS.search(style))
