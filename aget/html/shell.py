"""Tells a script shell, whose content has yet to be built, from a page that is merely short."""

import re

from lxml import etree

from aget.html import tree

LOADING = (
    r"^\W*(?:loading|please wait|one moment|just a moment|redirecting|fetching|cargando|chargement|carregando"
    r"|caricamento|wird geladen|lädt|laden|загрузка|加载中|読み込み中)(?:[^\n]{0,30}(?:\.\.\.|…))?[\s.…!]*$"
)
MAX_SHELL_CHARS = 400
# Banners and footers in plain `div`s can add this much around an empty application root.
MAX_CHARS_AROUND_ROOT = 1500

_SCRIPT_TYPES = ("", "module", "text/javascript", "application/javascript", "text/babel")
_EXTERNAL = "\0"
_ROOT_IDS = frozenset("root app __next __nuxt ___gatsby svelte q-app application main-app react-root".split())
_FRAME = "nav header footer aside script style noscript template svg dialog".split()
_BUILDS_PAGE = re.compile(
    r"location(?:\.href)?\s*=[^=]|location\.(?:replace|assign)\(|document\.write|attachShadow"
    r"|\.(?:innerHTML|textContent|innerText)\s*\+?=[^=]|insertAdjacent|body\.(?:append|prepend)"
)
_ZERO_COUNT = re.compile(r"0\s+[^\W\d]|[^\d(]+\(0\)$")
_NOTHING = re.compile(
    r"there (?:are|is) no\b|nothing (?:here|found|to show)|no (?:\w+ ){1,3}(?:yet|found)\b", re.IGNORECASE
)
_MAY_BE_HIDDEN = etree.XPath(
    "ancestor-or-self::*[@hidden or contains(@style, 'none') or contains(@class, 'hid')"
    " or contains(@class, 'none')]"
)


def code_of(root: tree.Element) -> str | None:
    """The page's inline scripts, with a mark for each external one. None if it runs no script."""
    scripts = [s for s in root.iter("script") if s.get("type", "").strip().lower() in _SCRIPT_TYPES]
    return "\n".join(_EXTERNAL if s.get("src") else s.text or "" for s in scripts) if scripts else None


def is_shell_tree(root: tree.Element, code: str) -> bool:
    """Strips the tree of all that surrounds its content."""
    body = tree.body_of(root)
    pleads = any("javascript" in tree.text_of(noscript).lower() for noscript in body.iter("noscript"))
    etree.strip_elements(body, *_FRAME, with_tail=False)
    size = len(tree.line_of(body))
    if size > MAX_CHARS_AROUND_ROOT:
        return False
    empty = [e for e in body.iter() if not len(e) and _is_placeholder(e.text or "")]
    if any(
        e.tag == "main" or e.get("id") in _ROOT_IDS or str(e.tag).endswith(("-root", "-app")) for e in empty
    ):
        return True
    if size > MAX_SHELL_CHARS:
        return False
    holders = [e for e in empty if e.tag in tree.BLOCK_TAGS or "-" in str(e.tag)]
    # A plea for JavaScript or an external script is a weak sign, and yields to the page's own explanation.
    is_unexplained = not _says_it_has_nothing(body)
    is_external = _EXTERNAL in code and is_unexplained
    return bool(
        (not size and body.find(".//img") is None)
        or (pleads and is_unexplained)
        or any(text.strip() and _is_placeholder(text) for text in map(str, body.itertext()))
        or any(
            "-" in str(e.tag) or (e.get("id") and (is_external or e.get("id", "") in code)) for e in holders
        )
        or (body.find(".//p") is None and _BUILDS_PAGE.search(code))
    )


def _says_it_has_nothing(body: tree.Element) -> bool:
    """A shell can hold such words too, but hidden until its script needs them."""
    return any(
        not _MAY_BE_HIDDEN(e)
        for e in body.iter()
        if _NOTHING.match((e.text or "").strip())
        or (e.tag in ("h1", "h2", "h3") and _ZERO_COUNT.match(tree.line_of(e)))
    )


def _is_placeholder(text: str) -> bool:
    return not text.strip() or bool(re.match(LOADING, text.strip()[:80], re.IGNORECASE))
