"""What a page gives its scripts to work on. Two pages with the same traits fare alike in a browser."""

import re
from collections.abc import Iterator

from aget.extraction.patterns import lazy
from aget.html import tree
from aget.html.model import landmarks
from aget.html.model.page import PageModel
from aget.html.tree import Element

_LITERAL = lazy(r"""("(?:[^"\\]++|\\.)*+"?|'(?:[^'\\]++|\\.)*+'?)(\s*:)?|\b\d[\d.]*""")
_TOKEN = lazy(r"[\w$]+[^\w$]{0,4}")
_DIGITS = lazy(r"\d+")
_PLACEHOLDER = lazy(r"[\s.…?–—-]*")
_SCRIPTS_ATTRIBUTES = ("data-", "hx-", "x-", "v-", "ng-")
_SLOTS = frozenset("span div p td dd li b strong em small time output section ul ol".split())
# A script replaces the text of these, whereas the id of a heading or a paragraph is there for links.
_VALUES = frozenset("span div td b strong output".split())


def of_page(page: PageModel, scripts: list[str]) -> frozenset[str]:
    """`scripts` are the texts of the page's own scripts, with its blocks of data."""
    names = {_DIGITS.sub("", name) for name in set(_handles(page))}
    return frozenset(names.union(*map(_shape, scripts)))


def _shape(code: str) -> list[str]:
    """Each name with the signs after it. Values differ on each page, so only their presence counts."""
    return _TOKEN.findall("".join(_LITERAL.sub(_kind_of_literal, code).split()))


def _kind_of_literal(found: re.Match[str]) -> str:
    if found[2]:
        return _DIGITS.sub("", found[0])  # It is the name of a field.
    return "'x'" if len(found[1] or "") > 2 else "''" if found[1] else "1" if found[0] != "0" else "0"


def _handles(page: PageModel) -> Iterator[str]:
    """The attributes that hold data for scripts, and the elements that wait to be filled or shown."""
    attributes = (*page.by_attribute, *map(str, page.body.attrib))
    yield from (f"[{name}]" for name in attributes if name.startswith(_SCRIPTS_ATTRIBUTES))
    custom = page.of_tag(*(str(tag) for tag in page.tags if "-" in str(tag)))
    leaves = (e for e in page.of_tag(*_SLOTS) if not len(e) and e.keys() and _is_waiting(page, e))
    for element in (*page.hiding.intersection(page.nodes), *custom, *leaves):
        if element.keys():
            yield f"{element.tag!s} {tree.names(element)}"


def _is_waiting(page: PageModel, element: Element) -> bool:
    if element.tag == "span" and element.get("id") and not element.text:
        # An empty span just before other elements is the target of links.
        return bool((element.tail or "").strip()) or element.getnext() is None
    if element.get("id") and element.tag in _VALUES:
        return True
    if element.text == " " or not _PLACEHOLDER.fullmatch(element.text or ""):
        return False
    is_code = next(element.iterancestors("pre", "code"), None) is not None
    return not is_code and page.landmarks.around(element, *landmarks.FRAME) is None
