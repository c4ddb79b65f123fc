"""Matches a style sheet's selectors through the page's index. XPath would search the whole page for each."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from aget.extraction.patterns import lazy
from aget.html.model.index import NodeIndex
from aget.html.tree import Element

# How far back `a ~ b` looks, so that a long list does not cost the square of its length.
MAX_EARLIER_SIBLINGS = 50
# Up to this many, the elements of a class are quicker to test than an element's ancestors.
FEW_PER_ELEMENT = 4
MAX_SELECTOR_CHARS, MAX_COMPOUNDS = 1000, 30

_NAME = r"(?:[\w-]++|\\.)++"
NAMES = lazy(rf"[.#]{_NAME}")
_TOKEN = lazy(
    rf"(?P<name>[.#]{_NAME})|(?P<tag>[\w-]+|\*)|\s*(?P<combinator>[>+~\s])\s*"
    r"""|\[\s*(?P<attribute>[\w-]+)\s*(?:(?P<operator>[~|^$*]?=)\s*["']?(?P<value>[^]"']*)["']?\s*i?)?\]"""
    r"|:(?P<pseudo>:?[\w-]+)(?:\((?P<argument>(?:[^()]|\([^()]*\))*)\))?"
)
_COMPARISONS: dict[str | None, Callable[[str, str], bool]] = {
    None: lambda found, wanted: True,
    "=": str.__eq__,
    "~=": lambda found, wanted: wanted in found.split(),
    "|=": lambda found, wanted: wanted in (found, found.partition("-")[0]),
    "^=": str.startswith,
    "$=": str.endswith,
    "*=": str.__contains__,
}
# A test gives those of the elements that pass it.
Test = Callable[[list[Element]], list[Element]]
_PSEUDO_CLASSES: dict[str, Test] = {
    "first-child": lambda elements: [e for e in elements if e.getprevious() is None],
    "last-child": lambda elements: [e for e in elements if e.getnext() is None],
    "empty": lambda elements: [e for e in elements if not len(e) and not e.text],
    "checked": lambda elements: [e for e in elements if e.get("checked") is not None],
}
_PSEUDO_ELEMENTS = ("before", "after", "first-line", "first-letter")


class Compound(NamedTuple):
    """What one element must be, and how it stands to the element before it in the selector."""

    combinator: str
    tag: str
    names: tuple[str, ...]
    keys: tuple[str, ...]
    """What the page's index knows it by: its names and attributes."""
    tests: tuple[Test, ...]

    def among(self, elements: Iterable[Element]) -> list[Element]:
        """Those that fit. One condition at a time is much quicker than one element at a time."""
        found = [element for element in elements if element.tag == self.tag] if self.tag else list(elements)
        for name in self.names:
            found = _with_name(found, name)
        for test in self.tests:
            found = test(found)
        return found


class Selector(NamedTuple):
    compounds: tuple[Compound, ...]
    specificity: tuple[int, int, int]
    is_conditional: bool
    """It has a part that the markup cannot decide, such as `:hover`. That part is left out here."""

    keys: tuple[str, ...]

    def select(self, page: NodeIndex) -> list[Element]:
        last, first = self.compounds[-1], self.compounds[0]
        if first.keys and not last.keys and all(c.combinator in ("", ">") for c in self.compounds):
            boxes = set(_named(page, first))
            outermost = (box for box in boxes if boxes.isdisjoint(box.iterancestors()))
            return self.among(page, (e for box in outermost for e in box.iterdescendants(last.tag or "*")))
        return self.among(page, _named(page, last))

    def among(self, page: NodeIndex, elements: Iterable[Element], number: int = -1) -> list[Element]:
        """Works from the right on all the elements at once, so that no ancestor is tested twice."""
        number %= len(self.compounds)
        compound = self.compounds[number]
        found = compound.among(elements)
        if not (number and found):
            return found
        earlier = self.compounds[number - 1]
        named = min(map(page.named, earlier.keys), key=len, default=None)
        if named is not None and len(named) <= FEW_PER_ELEMENT * len(found):
            candidates: Iterable[Element] = named
        else:
            candidates = {other for element in found for other in _before(element, compound, earlier.tag)}
        fitting = set(self.among(page, candidates, number - 1))
        return [e for e in found if not fitting.isdisjoint(_before(e, compound))] if fitting else []


def unescaped(name: str) -> str:
    return re.sub(r"\\(.)", r"\1", name) if "\\" in name else name


def split(selectors: str) -> list[str]:
    if "(" not in selectors:
        return [part.strip() for part in selectors.split(",") if part]
    parts = re.findall(r"(?:[^,(]|\((?:[^()]|\([^()]*\))*\))+", selectors)
    return [part.strip() for part in parts]


@lru_cache(maxsize=8192)
def with_names(selectors: str) -> list[tuple[str, list[str]]]:
    """Each selector of a list, with names that a page must have. This rules out most without parsing them."""
    return [
        (text, [*map(unescaped, NAMES.findall(text.partition("(")[0].partition("[")[0]))])
        for text in split(selectors)
    ]


@lru_cache(maxsize=8192)
def parse(text: str) -> Selector | None:
    """None for a selector that is malformed or too long, or that names a pseudo-element."""
    if len(text) > MAX_SELECTOR_CHARS:
        return None
    compounds, specificity, is_conditional = [Compound("", "", (), (), ())], [0, 0, 0], False
    position = 0
    while position < len(text):
        if not (token := _TOKEN.match(text, position)):
            return None
        position, last = token.end(), compounds[-1]
        if token["combinator"]:
            compounds.append(Compound(token["combinator"].strip(), "", (), (), ()))
        elif tag := token["tag"]:
            compounds[-1] = last._replace(tag=tag.lower().strip("*"))
            specificity[2] += tag != "*"
        elif name := token["name"]:
            name = unescaped(name)
            compounds[-1] = last._replace(names=(*last.names, name), keys=(*last.keys, name))
            specificity[name[0] == "."] += 1
        elif attribute := token["attribute"]:
            test = _attribute_test(attribute.lower(), token["operator"], token["value"])
            keys = () if attribute.lower() in ("class", "id") else (f"[{attribute.lower()}",)
            compounds[-1] = last._replace(keys=last.keys + keys, tests=(*last.tests, test))
            specificity[1] += 1
        elif token["pseudo"] == "root" and last.tag in ("", "html"):
            compounds[-1] = last._replace(tag="html")
            specificity[1] += 1
        elif token["pseudo"].startswith(":") or token["pseudo"] in _PSEUDO_ELEMENTS:
            return None
        elif pseudo_test := _pseudo_class_test(token["pseudo"], token["argument"] or ""):
            compounds[-1] = last._replace(tests=(*last.tests, pseudo_test))
            specificity[1] += token["pseudo"] != "where"
        else:
            is_conditional = True
    if len(compounds) > MAX_COMPOUNDS:
        return None
    needed = tuple(key for compound in compounds for key in compound.keys)
    return Selector(
        tuple(compounds), (specificity[0], specificity[1], specificity[2]), is_conditional, needed
    )


def _attribute_test(name: str, operator: str | None, wanted: str) -> Test:
    fits = _COMPARISONS[operator]
    return lambda elements: [
        e for e in elements if (found := e.get(name)) is not None and fits(found, wanted)
    ]


def _pseudo_class_test(name: str, argument: str) -> Test | None:
    if name not in ("not", "is", "where"):
        return _PSEUDO_CLASSES.get(name)
    choices = []
    for inner in map(parse, split(argument)):
        if inner is None or inner.is_conditional or len(inner.compounds) > 1:
            return None
        choices.append(inner.compounds[0])

    def test(elements: list[Element]) -> list[Element]:
        fitting = {element for choice in choices for element in choice.among(elements)}
        return [element for element in elements if (element in fitting) != (name == "not")]

    return test


def _named(page: NodeIndex, compound: Compound) -> Iterable[Element]:
    if compound.keys:
        return min(map(page.named, compound.keys), key=len)
    is_in_body = compound.tag not in ("", "html", "body")
    return page.of_tag(compound.tag) if is_in_body else page.root.iter(compound.tag or "*")


def _with_name(elements: Iterable[Element], name: str) -> list[Element]:
    wanted = name[1:]
    if name[0] == "#":
        return [element for element in elements if element.get("id") == wanted]
    return [e for e in elements if wanted in (classes := e.get("class", "")) and wanted in classes.split()]


def _before(element: Element, compound: Compound, tag: str = "") -> Iterable[Element]:
    """Where the element of the compound before this one may be."""
    if not compound.combinator:
        return element.iterancestors(tag or "*")
    if compound.combinator == ">":
        return islice(element.iterancestors(), 1)
    return islice(
        element.itersiblings(preceding=True), 1 if compound.combinator == "+" else MAX_EARLIER_SIBLINGS
    )
