"""Removes cookie banners and modal boxes, but not an article that is about them."""

import re
from collections.abc import Collection

from aget.extraction import tree
from aget.extraction.cleanup.survey import Survey, containing
from aget.extraction.tree import Element

MAX_UNNAMED_BANNER_CHARS = 1500

_TOPICS = "cookie consent gdpr onetrust didomi usercentrics truste cmplz qc-cmp osano iubenda".split()
_TOPIC_PREFIXES = ("cky-", "cc-w")
_BANNER = re.compile(
    r"(?:cookie|consent|gdpr)s?[-_]*(?:banner|notice|bar|law|pop|modal|dialog|overlay|consent|message|warn|alert|wall)"
    "|onetrust-|didomi-|usercentrics-|cybotcookiebot|truste[-_]|cmplz-|qc-cmp|osano-|iubenda-cs"
    r"|\bcky-|\bcc-window"
)
_AGREEMENT = re.compile(
    r"accept|agree|allow|reject|decline|got it|\bok\b"
    "|akzept|zustimm|acept|accett|aceit|akkoord|同意|接受|прин",
    re.IGNORECASE,
)
_BOXES = ("div", "section", "aside", "dialog", "form", "footer", "p")


def remove_consent_banners(page: Survey) -> None:
    named = page.of_class(_on_topic(page.by_class))
    named += [page.by_id[name] for name in _on_topic(page.by_id)]
    labels = {element: element.get("aria-label", "") for element in page.having("aria-label")}
    on_topic = set(_on_topic(labels.values()))
    named += [element for element, label in labels.items() if label in on_topic]
    floating = page.of_class(("fixed", "fixed-bottom", "position-fixed"))
    floating += [element for element in page.having("style") if "fixed" in element.get("style", "")]
    floating += page.of_role("dialog", "alertdialog")
    banners = [box for box in named if _is_box(box) and (_is_named_as_banner(box) or _asks_to_agree(box))]
    banners += [box for box in floating if _is_box(box) and _speaks_of_cookies(box) and _asks_to_agree(box)]
    page.remove(banners)


def remove_modals(page: Survey) -> None:
    modals = [*page.of_role("dialog", "alertdialog"), *page.of_class(["modal"])]
    modals += [element for element in page.having("aria-modal") if element.get("aria-modal") == "true"]
    heading = next(page.body.iter("main", "h1"), None)
    page_itself = tree.with_ancestors([] if heading is None else [heading])
    page.remove(modal for modal in modals if modal not in page_itself and modal.tag in _BOXES)


def _on_topic(names: Collection[str]) -> list[str]:
    return containing(_TOPICS, names) + [name for name in names if name.startswith(_TOPIC_PREFIXES)]


def _is_box(element: Element) -> bool:
    is_custom = "-" in str(element.tag)
    return (is_custom or element.tag in _BOXES) and next(element.iter("h1", "main", "pre"), None) is None


def _is_named_as_banner(box: Element) -> bool:
    # A manual's section takes its id from its heading.
    is_section = len(box) > 0 and box[0].tag in tree.HEADINGS
    return bool(_BANNER.search((box.get("class", "") if is_section else tree.names(box)).lower()))


def _asks_to_agree(box: Element) -> bool:
    labels = (e.get("value") or tree.line_of(e) for e in box.iter("button", "input", "a") if _is_button(e))
    return box.get("role") in ("dialog", "alertdialog") or any(map(_AGREEMENT.search, labels))


def _is_button(element: Element) -> bool:
    return element.tag != "a" or element.get("href", "#") == "#" or element.get("role") == "button"


def _speaks_of_cookies(box: Element) -> bool:
    text = tree.line_of(box)
    return len(text) < MAX_UNNAMED_BANNER_CHARS and "cookie" in text.lower()
