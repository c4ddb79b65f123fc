"""Removes what no reader sees, which is where instructions for agents get planted. Folded content stays."""

import re
from collections import defaultdict
from itertools import islice

from lxml import etree

from aget.html import tree
from aget.html.cleanup import styles
from aget.html.cleanup.survey import Survey, containing
from aget.html.tree import Element

# The browser marks what its computed styles hide.
HIDDEN_IN_BROWSER = "data-aget-hidden"
MAX_SCRIPT_NOTICE_CHARS = 400
MAX_ICON_LABEL_CHARS = 20
# A page that hides itself until its scripts have run holds at least this share of the text.
MIN_SHARE_OF_WHOLE_PAGE = 0.5
MAX_TITLES = 20
# A section that waits to fade in has this many elements. A planted note has few.
MIN_SECTION_ELEMENTS = 12
MAX_SWITCH_ELEMENTS = 8
MAX_RULE_REACH = 30

_MACHINERY = "script style template svg canvas noembed noframes datalist rp title link meta".split()
# Frameworks put a prefix of their own before these, as in "tw-hidden". A screen size is no such prefix.
_HIDING_CLASS = re.compile(
    r"(?:(?!xs|sm|md|lg|xl|no|un|to|js|nav|tab)[a-z]{1,3}-)?!?(?:hidden|hide|d-none|invisible|display-none)!?"
)
_READER_CLASSES = (
    "sr-only visually-hidden visuallyhidden screen-reader-text screen-reader-only show-for-sr "
    "element-invisible u-visually-hidden visually-hidden-focusable assistive-text"
).split()
_SHOWN_SOMETIMES = re.compile(r":!?(?:block|flex|inline|grid|table|contents|visible|not-sr)|\bd-\w+-[bfigt]")
_FADING = re.compile("transition|translate|duration|fade|reveal|:opacity")
_FOLDED = re.compile(
    r"collaps|accordion|(?<![a-z])tabs?(?![a-z]|-(?:size|width|index))|tab-?(?:pane|content|item)|spoiler|faq|answer|expand"
    r"|toggle|(?:read|show|see)[-_]?more|more[-_]?(?:text|content)|full[-_]?(?:text|desc)",
    re.IGNORECASE,
)
# Unicode's tag characters can spell out a whole sentence unseen; only a flag emoji needs them.
_TAG_CHARACTERS = re.compile("(\U0001f3f4[\U000e0061-\U000e007a]{5}\U000e007f)|[\U000e0000-\U000e007f]")
_INVISIBLE = re.compile(f"{_TAG_CHARACTERS.pattern}|[\xad\u200b\u2060\ufeff]")
_INVISIBLE_IN_UTF8 = (*map(str.encode, "\xad\u200b\u2060\ufeff"), b"\xf3\xa0")
_SURE_POINTERS = ("aria-controls", "popovertarget")
_POINTERS = (*_SURE_POINTERS, "data-target", "data-bs-target")
_ANIMATION_ATTRIBUTES = ("data-w-id", "data-aos", "data-framer-appear-id", "x-show", "v-show")


def remove_machinery(page: Survey) -> None:
    for element in page.chosen:
        if element.tag in _MACHINERY:
            element.tag = "pre" if element.tag in ("script", "style") else "div"
    etree.strip_elements(page.body, *_MACHINERY, with_tail=False)
    remove_frame_fallbacks(page.body)


def remove_frame_fallbacks(root: Element) -> None:
    for frame in root.iter("iframe"):
        frame.text = None


def open_noscript(page: Survey) -> None:
    """A fallback is content; a plea to turn scripts on is not."""
    notices = []
    for noscript in page.body.iter("noscript"):
        text = tree.text_of(noscript)
        if len(text) < MAX_SCRIPT_NOTICE_CHARS and "javascript" in text.lower():
            notices.append(noscript)
        noscript.tag = "span"
    page.remove(notices)


def remove_hidden_text(page: Survey) -> None:
    page.remove(find(page))


def find(page: Survey) -> list[Element]:
    """The elements that hide themselves and all that is in them."""
    hidden = [element for element in page.having("hidden") if element.get("hidden") != "until-found"]
    hidden += [dialog for dialog in page.body.iter("dialog") if dialog.get("open") is None]
    hidden += [
        e
        for e in page.of_class(
            filter(_HIDING_CLASS.fullmatch, containing(("hid", "none", "invis"), page.by_class))
        )
        if not _SHOWN_SOMETIMES.search(e.get("class", ""))
    ]
    hidden += [e for e in page.of_class(["opacity-0"]) if not _may_appear(e)]
    hidden += page.having("popover")
    hidden += _hidden_by_style(page) + _hidden_by_rules(page)
    hidden += [e for e in page.having(HIDDEN_IN_BROWSER) if not _is_animated(e)]
    unfoldable = {name.lstrip("#") for e in page.having(*_POINTERS) for name in _pointed_at(e)}
    hidden = [element for element in hidden if not _is_folded(element, unfoldable)]
    hidden += page.of_class(_READER_CLASSES)
    whole_page = _hidden_whole_page(page, set(hidden))
    return [e for e in hidden if e not in whole_page and not _labels_an_icon(e)]


def remove_invisible_characters(root: Element) -> None:
    text = etree.tostring(root, method="text", encoding="utf-8")
    if any(start in text for start in _INVISIBLE_IN_UTF8):
        for element in root.iter():
            unwanted = _TAG_CHARACTERS if element.tag == "pre" else _INVISIBLE  # Code stays exact.
            element.text = element.text and unwanted.sub(r"\1", element.text)
            element.tail = element.tail and _INVISIBLE.sub(r"\1", element.tail)


def without_invisible_characters(text: str) -> str:
    return text if text.isascii() else _INVISIBLE.sub(r"\1", text)


def _hidden_by_style(page: Survey) -> list[Element]:
    found = []
    verdicts: dict[str, tuple[bool, bool]] = {}
    for element in page.having("style"):
        if (style := element.get("style", "")) not in verdicts:
            declarations = styles.compact(style)
            verdicts[style] = styles.hides(declarations), styles.hides_own_text(declarations)
        wholly, own_text = verdicts[style]
        is_hidden = wholly or (own_text and _has_own_text(element))
        if is_hidden and not _is_animated(element) and not _fades_in(element):
            found.append(element)
    return found


def _hidden_by_rules(page: Survey) -> list[Element]:
    if not page.stylesheet:
        return []
    scopes = defaultdict(set)
    for rule in page.hiding_rules:
        scopes[rule.tag, rule.name, rule.only_own_text].add(rule.within)
    around_title = tree.with_ancestors(_titles(page)[:1]) if scopes else set()
    found = []
    for (tag, name, own_text), within in scopes.items():
        named = page.of_class([name[1:]]) if name[0] == "." else [page.by_id[name[1:]]]
        if len(named) > 1 and not around_title.isdisjoint(named) and _hidden_whole_page(page, set(named)):
            continue  # Scripts will lift this rule, for the page and for each box in it.
        found += [
            element
            for element in named
            if tag in ("", element.tag)
            and (_has_own_text(element) or not own_text)
            and not _SHOWN_SOMETIMES.search(element.get("class", ""))
            and not _is_animated(element)
            and "display" not in element.get("style", "")
            and ("" in within or _lies_within(element, within))
        ]
    return found


def _lies_within(element: Element, names: set[str]) -> bool:
    return any(
        not names.isdisjoint((outer.tag, f"#{outer.get('id')}", *map(".".__add__, tree.classes(outer))))
        for outer in islice(element.iterancestors(), MAX_RULE_REACH)
    )


def _has_own_text(element: Element) -> bool:
    return bool((element.text or "").strip())


def _is_animated(element: Element) -> bool:
    return any(map(element.get, _ANIMATION_ATTRIBUTES)) or "animat" in element.get("class", "")


def _fades_in(element: Element) -> bool:
    is_only_clear = styles.compact(element.get("style", "")).strip(";") == "opacity:0"
    return is_only_clear and _is_large(element) and next(element.iter(*tree.HEADINGS), None) is not None


def _may_appear(element: Element) -> bool:
    is_fading = "opacity" in element.get("style", "") or _FADING.search(element.get("class", ""))
    return bool(is_fading) or _is_animated(element) or _is_large(element)


def _is_large(element: Element) -> bool:
    return next(islice(element.iter(), MIN_SECTION_ELEMENTS, None), None) is not None


def _is_switch(element: Element) -> bool:
    """Whether it is the part of an accordion that unfolds what follows it."""
    parts = list(islice(element.iter(), MAX_SWITCH_ELEMENTS + 1))
    if element.get("aria-expanded") == "false":
        return True
    if len(parts) > MAX_SWITCH_ELEMENTS:
        return False
    tags = {part.tag for part in parts}
    return any(part.get("aria-expanded") == "false" for part in parts) or (
        "button" in tags
        and (not tags.isdisjoint(tree.HEADINGS) or tree.line_of(element).endswith(("?", "？")))
    )


def _pointed_at(element: Element) -> list[str]:
    """Scripts point at elements for many reasons, such as to copy their text. Only some pointers unfold."""
    if element.get("aria-haspopup") not in (None, "false"):
        return []
    toggles = " ".join(
        element.get(name, "") for name in ("data-toggle", "data-bs-toggle", "role", "class", "id")
    )
    unfolds = element.get("aria-expanded") or _FOLDED.search(toggles) or "pill" in toggles
    return " ".join(element.get(name, "") for name in (_POINTERS if unfolds else _SURE_POINTERS)).split()


def _is_folded(element: Element, unfoldable: set[str]) -> bool:
    if element.tag in ("dialog", "form"):
        return False
    previous = element.getprevious()
    return bool(
        element.get("id") in unfoldable
        or element.get("role") == "tabpanel"
        or (element.get(HIDDEN_IN_BROWSER) is not None and tree.parent_tag(element) == "details")
        or (element.get("role") == "region" and element.get("aria-labelledby"))
        or (element.tag in tree.BLOCK_TAGS and previous is not None and _is_switch(previous))
        or _is_named_as_fold(element)
    )


def _is_named_as_fold(element: Element) -> bool:
    parent = element.getparent()
    in_fold = element.tag in ("div", "dd") and parent is not None and _FOLDED.search(parent.get("class", ""))
    if not (in_fold or _FOLDED.search(tree.names(element))):
        return False
    # Where the browser says that it is hidden, a name is not enough: something must be there to unfold it.
    return element.get(HIDDEN_IN_BROWSER) is None or _has_control_beside(element)


def _has_control_beside(element: Element) -> bool:
    parent = element.getparent()
    before = [*islice(element.itersiblings(preceding=True), 1), *islice(element.itersiblings(), 1)]
    if element.getprevious() is None and parent is not None:
        before += islice(parent.itersiblings(preceding=True), 1)
    own = {name for name in tree.classes(element) if _FOLDED.search(name)}
    return any(
        (neighbour.tag == element.tag and not tree.classes(neighbour).isdisjoint(own))
        or any(_may_unfold(part) for part in islice(neighbour.iter(), MAX_SWITCH_ELEMENTS))
        for neighbour in before
    )


def _may_unfold(part: Element) -> bool:
    is_link = part.tag == "a" and part.get("href", "#").startswith(("#", "javascript:"))
    is_named = _FOLDED.search(tree.names(part)) or "question" in tree.names(part)
    return bool(is_link or is_named or part.tag in ("button", "label", "summary", "dt", *tree.HEADINGS))


def _titles(page: Survey) -> list[Element]:
    return list(islice(page.body.iter("h1"), MAX_TITLES)) or list(islice(page.body.iter("main"), MAX_TITLES))


def _hidden_whole_page(page: Survey, hidden: set[Element]) -> set[Element]:
    arounds = [[e for e in (title, *title.iterancestors()) if e in hidden] for title in _titles(page)]
    if not arounds or not all(arounds):
        return set()
    around = arounds[0]
    if around[-1].tag == "h1":  # A heading alone is no page.
        return set()
    whole = next(around[-1].iterancestors("main"), page.body)
    is_most = _text_size(around[-1]) >= MIN_SHARE_OF_WHOLE_PAGE * _text_size(whole)
    return set(around) if is_most else set()


def _text_size(element: Element) -> int:
    code = sum(len(tree.line_of(part)) for part in element.iter("script", "style"))
    return len(tree.line_of(element)) - code


def _labels_an_icon(element: Element) -> bool:
    """The "Yes" behind a tick is all that its table cell says."""
    cell = next((e for _, e in zip(range(3), element.iterancestors(), strict=False) if e.tag == "td"), None)
    if cell is None or len(cell) > 3 or tree.classes(element).isdisjoint(_READER_CLASSES):
        return False
    label = tree.line_of(element)
    return len(label) <= MAX_ICON_LABEL_CHARS and label == tree.line_of(cell)
