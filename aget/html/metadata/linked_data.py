"""What a page declares about itself in JSON-LD."""

import json
import math
from collections.abc import Iterator
from typing import Any

from aget.extraction.patterns import lazy
from aget.html.tree import Element

Thing = dict[str, Any]

_TYPE = lazy(r'"@type"\s*:\s*(?:\[\s*)?"(?:https?:\\?/\\?/schema\.org\\?/)?(\w+)')
_ABOUT_THE_SITE = {"WebSite", "Organization", "NewsMediaOrganization", "Person", "ImageObject"}


class LinkedData:
    """Needs the page's scripts, so it is read before the clean-up."""

    def __init__(self, root: Element) -> None:
        scripts = [s.text or "" for s in root.iter("script") if "ld+json" in s.get("type", "").lower()]
        self.types = {name for script in scripts for name in _TYPE.findall(script)}
        """At any depth, and even in a script that does not parse."""
        everything = [thing for script in scripts for thing in _top_level(script)]
        self._by_id = {thing["@id"]: thing for thing in everything if isinstance(thing.get("@id"), str)}
        self.things = [
            thing for thing in everything if not types_of(thing) or types_of(thing) - _ABOUT_THE_SITE
        ]

    def texts(self, key: str) -> Iterator[str]:
        return (thing[key] for thing in self.things if isinstance(thing.get(key), str))

    def names(self, key: str) -> Iterator[list[str]]:
        """For each thing that has the key, its texts, or the names of the things that it refers to."""
        for value in (thing[key] for thing in self.things if key in thing):
            parts = value if isinstance(value, list) else [value]
            names = (self._name(part) if isinstance(part, dict) else part for part in parts)
            yield [name for name in names if isinstance(name, str)]

    def _name(self, thing: Thing) -> Any:
        name = thing.get("name") or self._by_id.get(str(thing.get("@id")), {}).get("name")
        return name[0] if isinstance(name, list) and name else name


def each(value: Any) -> list[Thing]:
    return [thing for thing in (value if isinstance(value, list) else [value]) if isinstance(thing, dict)]


def types_of(thing: Thing) -> set[str]:
    declared = thing.get("@type") or []
    return {str(name).rpartition("/")[2] for name in (declared if isinstance(declared, list) else [declared])}


def parsed(script: str) -> list[Thing]:
    """Numbers that JSON cannot hold stay text."""
    text = script.strip().removeprefix("<!--").removesuffix("-->").rstrip("; \n")
    try:
        return each(json.loads(text, strict=False, parse_constant=str, parse_float=finite))
    except (ValueError, RecursionError):
        return []


def finite(number: str) -> float | str:
    return float(number) if math.isfinite(float(number)) else number


def _top_level(script: str) -> Iterator[Thing]:
    for top in parsed(script):
        for thing in [top, *each(top.get("@graph"))]:
            yield from (thing, *each(thing.get("mainEntity")))
