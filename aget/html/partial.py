"""Tells from its markup whether a browser would show more of a page. Most need no parsing for that."""

import json
import re
from collections.abc import Iterator
from enum import Enum
from html import unescape

from lxml import etree

from aget import urls
from aget.html import shell, tree
from aget.html.metadata.linked_data import LinkedData

# A page with this many paragraphs is no shell, and one with the second number has its body.
MIN_PARAGRAPHS_OF_STATIC_PAGE, MIN_PARAGRAPHS_OF_WHOLE_BODY = 20, 40
MAX_NOTICE_CHARS = 400
MIN_PASSAGE_CHARS, MIN_BODY_CHARS = 80, 300
# With more prose than this in the markup, what the state holds besides belongs to other pages.
MAX_PROSE_BESIDE_STATE = 2000
MIN_FRAME_PIXELS = 60


class Gap(Enum):
    """The value ends the sentence "The page ..."."""

    SHELL = "seems to be built by scripts"
    REDIRECT = "seems to redirect by script"
    STATE = "seems to have text that only its scripts show"
    COMPONENTS = "has custom elements that only its scripts fill"
    FRAMES = "has content in frames"
    ROUTE = "is named by a #/ route, which only its scripts follow"


_AROUND = "nav header footer aside dialog noscript template svg button form".split()
_FRAME_TAG = re.compile(r"<(?:i?frame|I?FRAME)\s[^<>]*>")
_SOURCE = re.compile(r"""\ssrc(doc)?\s*=\s*["']?([^\s"'>]*)""", re.IGNORECASE)
_CUSTOM_END = re.compile(r"</([a-z][a-z0-9]*-[a-z0-9-]*)>")
_STATE = re.compile(r"articleBody|application/json|__next_f|__NUXT|__remix|(?:STATE|DATA)__")
_LEAVES = re.compile(r"location(?:\.href)?\s*=[^=]|location\.(?:replace|assign)\(")
_DEFINED = re.compile(r"""define\(\s*["'`]([\w-]+)""")
_STRING = re.compile(r'"([^"\\]*(?:\\.[^"\\]*)*)"?')
_BODY_KEY = re.compile(r"(?i)(?:body|content|html|text|markdown|value|children|paragraphs?|rendered|blocks)$")
_SENTENCE_END = re.compile(r"[^\W\d][.!?।](?:\s|$)|[。！？]")
_CODE = re.compile(r"[{};]\s*[\w.#}-]{1,40}\s*[:({=]")
_HIDDEN = re.compile(
    r"display:\s*none|visibility:\s*hidden|(?<![-\w])(?:width|height):\s*[01](?:px)?\s*(?:;|$)"
)
# Words in the names of elements that are controls, media or machinery.
_NO_TEXT = frozenset(
    """
    ad ads advert amp analytics announcer audio avatar badge banner btn button captcha carousel chat
    comments consent cookie cta divider dropdown embed engagement feedback follow form forum icon image img
    input ins lazy loader login logo map media menu modal newsletter outlet overlay pagination partner
    payment picture pixel placement player popover popup progress promo rating recommendations recommended
    related scroll search separator share signup skeleton slot social spacer spinner stars subscribe survey
    svg time timestamp toast toc toggle tooltip track tracker tracking trigger video vimeo widget youtube
    """.split()
)


def may_have_gap(html: str, url: str, frames: bool, shadow_roots: bool) -> bool:
    """A quick look that parses nothing, and clears most pages."""
    return any(_signs(html, url, frames, shadow_roots)[1:])


def _signs(html: str, url: str, frames: bool, shadow_roots: bool) -> tuple[bool, bool, bool, bool]:
    has_script, paragraphs = "<script" in html or "<SCRIPT" in html, html.count("</p>")
    is_short = has_script and paragraphs < MIN_PARAGRAPHS_OF_STATIC_PAGE
    has_state = has_script and paragraphs < MIN_PARAGRAPHS_OF_WHOLE_BODY and (is_short or _STATE.search(html))
    has_frames = frames and any(_may_be_own(tag, url) for tag in _FRAME_TAG.findall(html))
    has_custom = shadow_roots and has_script and any(map(_may_hold_text, set(_CUSTOM_END.findall(html))))
    return is_short, bool(has_state), has_frames, has_custom


def find_gap(html: str, url: str, frames: bool = True, shadow_roots: bool = True) -> Gap | None:
    """`frames` and `shadow_roots` say whether the reader wants what those hold."""
    is_short, has_state, has_frames, has_custom = _signs(html, url, frames, shadow_roots)
    if not (has_state or has_frames or has_custom):
        return None
    root = tree.parse(html)
    if has_frames and any(_is_content_frame(frame, url) for frame in root.iter("frame", "iframe")):
        return Gap.FRAMES
    scripts = [script.text or "" for script in root.iter("script") if "ld+" not in script.get("type", "")]
    declared, code = _declared_bodies(root), shell.code_of(root)
    body = tree.body_of(root)
    etree.strip_elements(body, "script", "style", with_tail=False)
    shown = tree.text_of(body) if has_state else ""
    if is_short and code is not None and shell.is_shell_tree(root, code):
        return Gap.SHELL
    etree.strip_elements(body, *_AROUND[:-1], with_tail=False)
    if code is not None and is_short and _is_notice(body, code):
        return Gap.REDIRECT
    if code is not None and has_custom and _has_unfilled_component(body, code):
        return Gap.COMPONENTS
    if has_state and code is not None:
        prose = sum(len(text) for text in map(str, body.itertext()) if len(text.strip()) >= 40)
        held = [*declared, *(_bodies_in(scripts) if prose < MAX_PROSE_BESIDE_STATE else ())]
        if _absent_chars(held, shown) >= max(MIN_BODY_CHARS, prose * 0.75):
            return Gap.STATE
    return None


def _declared_bodies(root: tree.Element) -> list[str]:
    return list(LinkedData(root).texts("articleBody"))


def _may_be_own(tag: str, url: str) -> bool:
    source = _SOURCE.search(tag)
    return bool(source and (tag[1] in "fF" or source[1] or _is_same_origin(source[2], url)))


def _is_same_origin(reference: str, url: str) -> bool:
    target = urls.resolve(url, reference) if reference.strip() else None
    return bool(target and urls.is_http(target) and urls.origin(target) == urls.origin(url))


def _is_content_frame(frame: tree.Element, url: str) -> bool:
    if frame.tag == "frame":
        return bool(frame.get("src"))
    source = frame.get("src", "")
    if not (frame.get("srcdoc") or _is_same_origin(source, url)) or source.lower().endswith(".pdf"):
        return False
    if min(tree.number(frame, side, MIN_FRAME_PIXELS) for side in ("width", "height")) < MIN_FRAME_PIXELS:
        return False
    return _is_in_view(frame) and not any(node.tag in _AROUND[:-1] for node in frame.iterancestors())


def _is_in_view(element: tree.Element) -> bool:
    return not any(
        node.get("hidden") is not None or _HIDDEN.search(node.get("style", ""))
        for node in (element, *element.iterancestors())
    )


def _is_notice(body: tree.Element, code: str) -> bool:
    return bool(_LEAVES.search(code + body.get("onload", ""))) and len(tree.line_of(body)) <= MAX_NOTICE_CHARS


def _may_hold_text(name: str) -> bool:
    return _NO_TEXT.isdisjoint(name.split("-"))


def _has_unfilled_component(body: tree.Element, code: str) -> bool:
    defined_here = set(_DEFINED.findall(code)) if "attachShadow" in code else set()
    has_main = next(body.iter("main", "article"), None) is not None
    for element in body.iter(etree.Element):
        name = str(element.tag)
        if "-" not in name or not _may_hold_text(name) or element.get("data-aget-shadow") is not None:
            continue
        if name in defined_here:
            return True
        is_bare = not (element.text or "").strip() and all(child.get("slot") for child in element)
        if not is_bare or not _is_in_view(element):
            continue
        # Widgets stand at a page's edges. A part of the text stands beside its paragraphs or headings.
        neighbours = (element.getprevious(), element.getnext())
        is_in_text = any(node is not None and node.tag in ("p", "pre", *tree.HEADINGS) for node in neighbours)
        is_inside = not has_main or next(element.iterancestors("main", "article"), None) is not None
        if is_inside and (is_in_text or tree.parent_tag(element) in ("main", "article")):
            return True
    return False


def _bodies_in(scripts: list[str], depth: int = 0) -> Iterator[str]:
    """The long strings that stand under a key such as `body`. State may itself be JSON inside a string."""
    for script in scripts:
        key = ""
        for match in _STRING.finditer(script):
            if script.startswith(":", match.end()):
                key = match[1]
            elif len(match[1]) >= MIN_PASSAGE_CHARS:
                try:
                    text = json.loads(match[0], strict=False)
                except ValueError:
                    continue
                bare_key = script[max(0, match.start() - 20) : match.start()].rstrip(": =")
                if '":' in text and not depth:
                    yield from _bodies_in([text], depth + 1)
                elif _BODY_KEY.search(key) or _BODY_KEY.search(bare_key) or "</p>" in text:
                    yield text


def _absent_chars(bodies: list[str], shown: str) -> int:
    """How much of their prose is not in the text. Only letters count, as markup and spacing differ."""
    if not bodies:
        return 0
    letters = _letters(shown)
    runs = {letters[start : start + 16] for start in range(len(letters))}
    absent = 0
    for body in set(bodies):
        text = re.sub(r"<[^<>]*>|\]\([^()]*\)", " ", unescape(body))
        if _SENTENCE_END.search(text) and len(_CODE.findall(text)) * 200 < len(text):
            own = _letters(text)
            pieces = [own[start : start + 16] for start in range(0, len(own) - 15, 16)]
            missing = sum(piece not in runs for piece in pieces)
            absent += missing * 19 if missing * 2 > len(pieces) else 0  # With the spaces between words.
            runs.update(pieces)
    return absent


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text.lower())
