"""The parts of a page that its tags and ARIA roles name, scoped as the HTML Accessibility API Mappings do."""

from lxml import etree

from aget.html.model.index import NodeIndex
from aget.html.tree import Element

MAIN, NAVIGATION, SEARCH, DIALOG = "main", "navigation", "search", "dialog"
BANNER, FOOTER, ASIDE = "banner", "contentinfo", "complementary"
WAYS_OUT = (NAVIGATION, SEARCH, FOOTER)
"""These only lead to other pages, whereas a banner may hold the title, and an aside a fact."""
FRAME = (*WAYS_OUT, BANNER, ASIDE)
"""What a site puts around its content."""

_BY_TAG = {
    "main": MAIN,
    "nav": NAVIGATION,
    "search": SEARCH,
    "dialog": DIALOG,
    "header": BANNER,
    "footer": FOOTER,
    "aside": ASIDE,
}
TAGS = frozenset(_BY_TAG)
_BY_ROLE: dict[str, str | None] = {"alertdialog": DIALOG, **{role: role for role in _BY_TAG.values()}}
# These make a landmark's tag something else. A made-up role, such as "footer", changes nothing.
_BY_ROLE |= dict.fromkeys("none presentation article region group note alert status doc-footnote".split())
# Within these tags and roles, a header, a footer or an unnamed aside belongs to that section.
_SECTIONS = {"article": "article", "section": "region", "aside": ASIDE, "nav": NAVIGATION}
_SCOPES = {"header": _SECTIONS | {"main": MAIN}, "footer": _SECTIONS | {"main": MAIN}, "aside": _SECTIONS}
_ROLES_AROUND = etree.XPath("ancestor::*/@role", smart_strings=False)
_NAMING = ("aria-label", "aria-labelledby", "title")


class Landmarks(dict[Element, str]):
    """Each landmark of a page, with its role."""

    def __init__(self, page: NodeIndex) -> None:
        candidates = (*page.of_tag(*_BY_TAG), *page.having("role"))
        super().__init__({element: role for element in candidates if (role := role_of(element))})

    def having(self, *roles: str) -> list[Element]:
        return [element for element, role in self.items() if role in roles]

    def around(self, element: Element, *roles: str) -> Element | None:
        """The innermost landmark of these roles that is the element or holds it."""
        return next((each for each in (element, *element.iterancestors()) if self.get(each) in roles), None)


def role_of(element: Element) -> str | None:
    """For code that has no page model. A stated role outranks the tag."""
    for stated in element.get("role", "").lower().split():
        if stated in _BY_ROLE:
            return _BY_ROLE[stated]
    tag = str(element.tag)
    is_named_aside = tag == "aside" and any(map(element.get, _NAMING))
    return None if tag in _SCOPES and not is_named_aside and _is_scoped(element, tag) else _BY_TAG.get(tag)


def _is_scoped(element: Element, tag: str) -> bool:
    if next(element.iterancestors(*_SCOPES[tag]), None) is not None:
        return True
    return not set(_SCOPES[tag].values()).isdisjoint(_ROLES_AROUND(element))


def selector(*roles: str) -> str:
    """The same answer in CSS, for scripts in the browser."""
    parts = [f"[role~={name} i]" for name, role in _BY_ROLE.items() if role in roles]
    stated = ", ".join(f"[role~={name} i]" for name in _BY_ROLE)
    for tag in (tag for tag, role in _BY_TAG.items() if role in roles):
        scopes = ", ".join(f"{outer}, [role={role}]" for outer, role in _SCOPES.get(tag, {}).items())
        bare = f"{tag}:not({stated})"
        parts.append(f"{bare}:not(:is({scopes}) *)" if scopes else bare)
        parts += [f"{bare}[{name}]:not([{name}=''])" for name in _NAMING if tag == "aside"]
    return ", ".join(parts)
