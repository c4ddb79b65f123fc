"""`--field structured`: what a page declares in JSON-LD and microdata, in the form of JSON-LD."""

from typing import Any

from aget.envelope import Json
from aget.html import tree
from aget.html.links import Resolver
from aget.html.metadata import linked_data
from aget.html.tree import Element

MAX_DEPTH = 20

_ADDRESSES = {"a": "href", "area": "href", "link": "href", "object": "data"}
_ADDRESSES |= dict.fromkeys(("audio", "embed", "iframe", "img", "source", "track", "video"), "src")
_VALUES = {"data": "value", "meter": "value", "time": "datetime"}


def structured(root: Element, resolve: Resolver) -> list[Json]:
    declared = [
        thing
        for script in root.iter("script")
        if "ld+json" in script.get("type", "").lower()
        for top in linked_data.parsed(script.text or "")
        for thing in (
            linked_data.each(top["@graph"])
            if top.keys() <= {"@context", "@graph"} and "@graph" in top
            else [top]
        )
    ]
    scopes = root.xpath("//*[@itemscope][not(@itemprop) or not(ancestor::*[@itemscope])]")
    return declared + [_item(scope, resolve, 0) for scope in scopes]


def _item(scope: Element, resolve: Resolver, depth: int) -> Json:
    kinds = [kind.rpartition("schema.org/")[2] for kind in scope.get("itemtype", "").split()]
    properties: dict[str, list[Any]] = {"@type": kinds, "@id": scope.get("itemid", "").split()}
    waiting = list(reversed(scope))
    while waiting:
        element = waiting.pop()
        if names := element.get("itemprop", "").split():
            value = _value(element, resolve, depth)
            properties.setdefault(names[0], []).append(value)
            for name in names[1:] if isinstance(value, str) else ():
                properties.setdefault(name, []).append(value)
        if element.get("itemscope") is None:
            waiting += reversed(element)
    return {name: values[0] if len(values) == 1 else values for name, values in properties.items() if values}


def _value(element: Element, resolve: Resolver, depth: int) -> Any:
    if element.get("itemscope") is not None and depth < MAX_DEPTH:
        return _item(element, resolve, depth + 1)
    if (content := element.get("content")) is not None:
        return content
    if address := element.get(_ADDRESSES.get(str(element.tag), "href")):
        return resolve(address) or address
    return element.get(_VALUES.get(str(element.tag), "value")) or tree.line_of(element)
