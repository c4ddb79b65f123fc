"""Tells from CSS, as far as a page carries it in itself, what a reader cannot see."""

import re

_HIDES = re.compile(
    r"(?<![\w-])(?:display:none|visibility:(?:hidden|collapse)|content-visibility:hidden"
    r"|(?:left|right|top|text-indent|margin-left|margin-top):-(?:\d{4}|9\d\d(?!\d)|\d{3}r?em)"
    r"|clip:rect\([01](?:px)?,?[01](?:px)?,?[01]|clip-path:inset\((?:50|100)%|transform:scale\(0\))"
)
_ZERO = r"(?:0+|0*\.0\d*)(?:[a-z]+|%)?(?:;|!|$)"
_CLEAR = re.compile(rf"(?<![\w-])opacity:{_ZERO}")
_ANIMATED = re.compile("transform|transition|animation|will-change")
_FLAT = re.compile(rf"(?<![\w-])(?:max-)?(?:height|width):(?:{_ZERO}|1px)")
_UNREADABLE = re.compile(
    rf"(?<![\w-])(?:font-size:(?:{_ZERO}|[12]p[xt])|color:(?:transparent|rgba\([\d,]+,0\)))"
)
_COLOUR = re.compile(r"(?<![\w-])(color|background(?:-color)?):([^;!]+)")
_SAME_COLOURS = {"#fff": "white", "#ffffff": "white", "rgb(255,255,255)": "white"}
_SAME_COLOURS |= {"#000": "black", "#000000": "black", "rgb(0,0,0)": "black"}

_COMMENT = re.compile(r"/\*.*?(?:\*/|$)", re.DOTALL)
_SIMPLE_SELECTOR = re.compile(r"([a-z0-9]*)([.#][\w-]+)")
_NAME = re.compile(r"[.#][\w-]+")
_SHOWS = re.compile(r"display:(?!none)|visibility:visible|opacity:(?!0[;!]|0$)|max-height:(?!0)")
_WORTH_READING = re.compile("display|visibility|opacity|absolute|height|font-size|text-indent")


def compact(style: str) -> str:
    return "".join(style.lower().split())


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


def hidden_names(stylesheet: str) -> list[tuple[str, str, bool]]:
    """The tag and `.class` or `#id` of what no rule shows again, and whether only its own text is hidden."""
    hidden, shown = [], set()
    depth = 0
    for rule in _COMMENT.sub("", stylesheet).split("}"):
        *heads, declarations = rule.split("{")
        depth += len(heads) - 1
        if not heads or not _WORTH_READING.search(declarations):
            continue
        selectors, style = heads[-1].rpartition(";")[2], compact(declarations)
        if (wholly := hides(style)) or hides_own_text(style):
            # A rule inside @media holds only on some screens.
            simple = (
                map(_SIMPLE_SELECTOR.fullmatch, map(str.strip, selectors.split(","))) if depth <= 0 else ()
            )
            hidden += [(match[1], match[2], not wholly) for match in simple if match]
        elif _SHOWS.search(style):
            shown.update(_NAME.findall(selectors))
    return [entry for entry in hidden if entry[1] not in shown]
