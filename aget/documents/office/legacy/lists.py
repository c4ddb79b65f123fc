"""RTF and DOC define lists as DOCX does, so theirs are restated for its counter."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from lxml import etree

from aget.documents.office.word.lists import Numbering
from aget.documents.office.word.styles import WordStyles
from aget.html.tree import Element

_FORMATS = dict(enumerate("decimal upperRoman lowerRoman upperLetter lowerLetter ordinal".split()))
_FORMATS |= dict.fromkeys((10, 11, 33, 35, 37, 39), "chineseCounting")
_FORMATS |= dict.fromkeys((18, 28), "decimalEnclosedCircle")
_FORMATS |= {20: "aiueoFullWidth", 21: "irohaFullWidth", 22: "decimalZero", 23: "bullet", 24: "ganada"}
_FORMATS |= {30: "ideographTraditional", 58: "russianLower", 59: "russianUpper", 255: "none"}
_PLACES = dict.fromkeys([*range(32), 0xFFFE, 0xFFFF], " ") | {level: f"%{level + 1}" for level in range(9)}


class ListLevel(NamedTuple):
    start: int
    format: int
    pattern: str  # A character from 0 to 8 stands for the number of that level.
    family: str
    is_in_figures: bool
    restarts_after: int | None  # The deepest level that does so, from 1. None is any level above.


class Change(NamedTuple):
    """What one use of a list makes of a level."""

    depth: int
    start: int | None
    level: ListLevel | None


def numbering(
    lists: Mapping[int, Iterable[ListLevel]], uses: Mapping[int, tuple[int, list[Change]]]
) -> Numbering:
    root = etree.Element("numbering")
    for key, levels in lists.items():
        definition = _add(root, "abstractNum", abstractNumId=key)
        for depth, level in enumerate(levels):
            _add_level(definition, depth, level)
    for key, (list_key, changes) in uses.items():
        _add(use := _add(root, "num", numId=key), "abstractNumId", val=list_key)
        for change in changes:
            element = _add(use, "lvlOverride", ilvl=change.depth)
            if change.start is not None:
                _add(element, "startOverride", val=change.level.start if change.level else change.start)
            if change.level:
                _add_level(element, change.depth, change.level)
    return Numbering(root, WordStyles(etree.Element("styles")))


def _add_level(parent: Element, depth: int, level: ListLevel) -> None:
    element = _add(parent, "lvl", ilvl=depth)
    _add(element, "start", val=level.start)
    _add(element, "numFmt", val=_FORMATS.get(level.format, "decimal"))
    _add(element, "lvlText", val=level.pattern.translate(_PLACES))
    _add(element, "isLgl", val=int(level.is_in_figures))
    _add(element, "lvlRestart", val=depth if level.restarts_after is None else level.restarts_after)
    _add(_add(element, "rPr"), "rFonts", ascii=level.family.translate(_PLACES))


def _add(parent: Element, tag: str, **values: object) -> Element:
    return etree.SubElement(parent, tag, {f"{{w}}{name}": str(value) for name, value in values.items()})
