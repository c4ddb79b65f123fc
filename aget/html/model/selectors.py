"""Matches a style sheet's selectors through the page's index. XPath would search the whole page for each."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from aget.html.model.index import NodeIndex
from aget.html.tree import Element

# How far back `a ~ b` looks, so that a long list does not cost the square of its length.
MAX_EARLIER_SIBLINGS = 50
# Up to this many, the elements of a class are quicker to test than an element's ancestors.
FEW_PER_ELEMENT = 4
MAX_SELECTOR_CHARS, MAX_COMPOUNDS = 1000, 30

_NAME = r"(?:[\w-]|\\.)+"
NAMES = re.compile(rf"[.#]{_NAME}")
_TOKEN = re.compile(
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
Test = Callable[[Element], bool]
_PSEUDO_CLASSES: dict[str, Test] = {
    "first-child": lambda element: element.getprevious() is None,
    "last-child": lambda element: element.getnext() is None,
    "empty": lambda element: not len(element) and not element.text,
    "checked": lambda element: element.get("checked") is not None,
    "root": lambda element: element.tag == "html",
}
_PSEUDO_ELEMENTS = ("before", "after", "first-line", "first-letter")


class Compound(NamedTuple):
    """What one element must be, and how it stands to the element before it in the selector."""

    combinator: str
    tag: str
    names: tuple[str, ...]
    attribute: str
    tests: tuple[Test, ...]

    def fits(self, element: Element) -> bool:
        if self.tag and element.tag != self.tag:
            return False
        classes = element.get("class", "").split() if self.names else ()
        for name in self.names:
            if not (name[1:] in classes if name[0] == "." else name[1:] == element.get("id")):
                return False
        return not self.tests or all(test(element) for test in self.tests)


class Selector(NamedTuple):
    compounds: tuple[Compound, ...]
    specificity: tuple[int, int, int]
    is_conditional: bool
    """It has a part that the markup cannot decide, such as `:hover`. That part is left out here."""

    def select(self, page: NodeIndex) -> list[Element]:
        if not all(page.has_name(name) for compound in self.compounds for name in compound.names):
            return []
        last, first = self.compounds[-1], self.compounds[0]
        if first.names and not last.names and all(c.combinator in ("", ">") for c in self.compounds):
            boxes = set(_named(page, first))
            outermost = (box for box in boxes if boxes.isdisjoint(box.iterancestors()))
            return self.among(page, (e for box in outermost for e in box.iterdescendants(last.tag or "*")))
        return self.among(page, _named(page, last))

    def among(self, page: NodeIndex, elements: Iterable[Element], number: int = -1) -> list[Element]:
        """Works from the right on all the elements at once, so that no ancestor is tested twice."""
        number %= len(self.compounds)
        compound = self.compounds[number]
        found = list(filter(compound.fits, elements))
        if not (number and found):
            return found
        earlier = self.compounds[number - 1]
        named = min(map(page.named, earlier.names), key=len, default=None)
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
def parse(text: str) -> Selector | None:
    """None for a selector that is malformed or too long, or that names a pseudo-element."""
    if len(text) > MAX_SELECTOR_CHARS:
        return None
    compounds, specificity, is_conditional = [Compound("", "", (), "", ())], [0, 0, 0], False
    position = 0
    while position < len(text):
        if not (token := _TOKEN.match(text, position)):
            return None
        position, last = token.end(), compounds[-1]
        if token["combinator"]:
            compounds.append(Compound(token["combinator"].strip(), "", (), "", ()))
        elif tag := token["tag"]:
            compounds[-1] = last._replace(tag=tag.lower().strip("*"))
            specificity[2] += tag != "*"
        elif name := token["name"]:
            compounds[-1] = last._replace(names=(*last.names, unescaped(name)))
            specificity[name[0] == "."] += 1
        elif attribute := token["attribute"]:
            test = _attribute_test(attribute.lower(), token["operator"], token["value"])
            compounds[-1] = last._replace(attribute=attribute.lower(), tests=(*last.tests, test))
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
    return Selector(tuple(compounds), (specificity[0], specificity[1], specificity[2]), is_conditional)


def _attribute_test(name: str, operator: str | None, wanted: str) -> Test:
    return lambda element: (found := element.get(name)) is not None and _COMPARISONS[operator](found, wanted)


def _pseudo_class_test(name: str, argument: str) -> Test | None:
    if name not in ("not", "is", "where"):
        return _PSEUDO_CLASSES.get(name)
    choices = []
    for inner in map(parse, split(argument)):
        if inner is None or inner.is_conditional or len(inner.compounds) > 1:
            return None
        choices.append(inner.compounds[0])
    return lambda element: any(choice.fits(element) for choice in choices) != (name == "not")


def _named(page: NodeIndex, compound: Compound) -> Iterable[Element]:
    if compound.names:
        return min(map(page.named, compound.names), key=len)
    if compound.tag or not compound.attribute:
        return page.root.iter(compound.tag or "*")
    return [
        page.root,
        page.body,
        *(page.nodes if compound.attribute in ("class", "id") else page.having(compound.attribute)),
    ]


def _before(element: Element, compound: Compound, tag: str = "") -> Iterable[Element]:
    """Where the element of the compound before this one may be."""
    if not compound.combinator:
        return element.iterancestors(tag or "*")
    if compound.combinator == ">":
        return islice(element.iterancestors(), 1)
    return islice(
        element.itersiblings(preceding=True), 1 if compound.combinator == "+" else MAX_EARLIER_SIBLINGS
    )
