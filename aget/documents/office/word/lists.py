"""Counts the numbered paragraphs of a DOCX file as Word does."""

import re

from aget.documents.office.drawing_text import bullet
from aget.documents.office.labels import MAX_LABEL, numeral
from aget.documents.office.model import Item
from aget.documents.office.package import attribute, integer
from aget.documents.office.word.styles import Settings, WordStyles, is_on, settings_of, value_of
from aget.html.tree import Element

_LEVELS = 9
_PLACE = re.compile(r"%([1-9])")
# How each format shows 1. Any other is given in figures.
_FIRSTS = {
    "decimalZero": "01",
    "ordinal": "1st",
    "lowerLetter": "a",
    "upperLetter": "A",
    "lowerRoman": "i",
    "upperRoman": "I",
    "russianLower": "а",
    "russianUpper": "А",
    "decimalEnclosedCircle": "①",
    "decimalEnclosedCircleChinese": "①",
    "ideographTraditional": "甲",
    "ganada": "가",
    "aiueoFullWidth": "ア",
    "irohaFullWidth": "イ",
    "chineseCounting": "一",
    "chineseCountingThousand": "一",
    "japaneseCounting": "一",
    "taiwaneseCounting": "一",
    "taiwaneseCountingThousand": "一",
}


class Numbering:
    def __init__(self, root: Element, styles: WordStyles) -> None:
        self._styles = styles
        self._lists = {attribute(each, "numId"): each for each in root.iterchildren("{*}num")}
        self._definitions = {
            attribute(each, "abstractNumId"): _levels_of(each) for each in root.iterchildren("{*}abstractNum")
        }
        self._linked = {
            attribute(each, "abstractNumId"): value_of(each, "numStyleLink")
            for each in root.iterchildren("{*}abstractNum")
        }
        self._resolved: dict[str, tuple[str, dict[int, Settings], dict[int, int]]] = {}
        self._counts: dict[str, dict[int, int]] = {}  # Lists of one definition count together.

    def next_item(self, settings: Settings, style: str) -> Item | None:
        if (key := settings.get("numId", "")) not in self._lists:
            return None
        definition, levels, restarts = self._resolve(key)
        of_style = next((number for number, each in levels.items() if each.get("pStyle") == style), 0)
        depth = integer(settings.get("ilvl", ""), of_style)
        if (level := levels.get(depth)) is None:
            return Item(min(max(depth, 0), _LEVELS))
        counts = self._counts.setdefault(definition, {})
        for above in range(depth):
            counts.setdefault(above, _start(levels.get(above, {})))
        counts[depth] = restarts.pop(depth, counts.get(depth, _start(level) - 1) + 1)
        for below in range(depth + 1, _LEVELS):
            if depth < integer(levels.get(below, {}).get("lvlRestart", ""), below):
                counts.pop(below, None)

        def shown(place: re.Match[str]) -> str:
            named = levels.get(number := int(place[1]) - 1, {})
            if (form := named.get("numFmt", "")) in ("none", "bullet"):
                return ""
            first = "1" if is_on(level, "isLgl") and form != "decimalZero" else _FIRSTS.get(form, "1")
            return numeral(counts.get(number, _start(named)), first)

        pattern = level["lvlText"]
        if level.get("numFmt") == "bullet":
            return Item(depth, None if pattern.isspace() else bullet(pattern, level["rFonts"]))
        return Item(depth, _PLACE.sub(shown, pattern).strip() or None)

    def _resolve(self, key: str) -> tuple[str, dict[int, Settings], dict[int, int]]:
        """A list's definition, its levels, and the numbers at which it has yet to start them again."""
        if key not in self._resolved:
            definition = value_of(self._lists[key], "abstractNumId")
            if style := self._linked.get(definition):
                other = self._lists.get(self._styles[style].paragraph.get("numId", ""), self._lists[key])
                definition = value_of(other, "abstractNumId")
            levels, restarts = dict(self._definitions.get(definition, {})), {}
            for change in self._lists[key].iterchildren("{*}lvlOverride"):
                levels |= _levels_of(change)
                depth = integer(attribute(change, "ilvl"))
                if (start := value_of(change, "startOverride")) and depth in levels:
                    restarts[depth] = integer(start)
                    levels[depth] = levels[depth] | {"start": start}
            self._resolved[key] = definition, levels, restarts
        return self._resolved[key]


def _levels_of(parent: Element) -> dict[int, Settings]:
    levels = {}
    for level in parent.iterchildren("{*}lvl"):
        if 0 <= (depth := integer(attribute(level, "ilvl"))) < _LEVELS:
            family = settings_of(level.find("{*}rPr")).get("rFonts", "")
            pattern = value_of(level, "lvlText")[:MAX_LABEL]
            levels[depth] = settings_of(level) | {"lvlText": pattern, "rFonts": family}
    return levels


def _start(level: Settings) -> int:
    return integer(level.get("start", ""))
