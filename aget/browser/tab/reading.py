"""The actions that write files: capture and extract."""

import contextlib
import json
import re
from pathlib import Path

from lxml import etree
from playwright.async_api import ElementHandle, Error, Page

from aget import urls
from aget.browser.dom import read_dom
from aget.browser.guard import RAW_URL
from aget.browser.tab.errors import not_supported
from aget.browser.tab.plan import Action
from aget.browser.tab.record import ActionRecord
from aget.browser.tab.redaction import Redaction
from aget.envelope import to_json
from aget.extraction import input_types
from aget.extraction.document import Source
from aget.extraction.extract import extract as extract_document
from aget.html import tree
from aget.jobs.backend import BackendOptions
from aget.jobs.content import ContentOptions
from aget.store import runs

MAX_NAME_CHARS = 80

# Carries the browser's choice of element over to the parsed copy.
_MARK = "data-aget-chosen"
_SET_MARK = f"(node, on) => Element.prototype.toggleAttribute.call(node, '{_MARK}', on)"
_FIELDS = "css=input:not([type=submit], [type=button], [type=checkbox], [type=radio]), textarea"


async def capture(page: Page, element: ElementHandle | None, action: Action, audit: ActionRecord) -> None:
    assert action.name is not None
    taken = []
    if action.html:
        root = await _read(page, element, audit)
        chosen = tree.select(root, f"[{_MARK}]")[0] if element else root
        etree.strip_attributes(root, _MARK, "data-aget-hidden", "data-aget-shadow")
        markup = _markup(chosen) if element else f"<!DOCTYPE html>{_markup(root)}"
        taken.append(("capture-html", "html", f"{markup}\n".encode(errors="replace")))
    if action.screenshot:
        secrets = audit.redaction.secrets
        frames = page.frames if secrets else []
        mask = [
            part for frame in frames for part in (frame.locator(_FIELDS), *map(frame.get_by_text, secrets))
        ]
        picture = await (
            element.screenshot(mask=mask)
            if element
            else page.screenshot(mask=mask, full_page=action.full_page)
        )
        taken.append(("capture-screenshot", "png", picture))
    for kind, extension, data in taken:
        audit.keep(kind, action.name, f"{action.name}.{extension}", data)


async def extract(page: Page, element: ElementHandle | None, action: Action, audit: ActionRecord) -> None:
    options = ContentOptions(content_format=action.content_format, selector=f"[{_MARK}]" if element else None)
    document = extract_document(source_of(page, _markup(await _read(page, element, audit)), audit), options)
    audit.warnings += document.warnings
    name = action.name or f"extract-{action.number}"
    stem = re.sub(r"[^A-Za-z0-9._-]", "-", name)[:MAX_NAME_CHARS]
    suffix = Path(runs.CONTENT_NAMES[action.content_format]).suffix
    content = scrub_again(document.content, action.content_format, audit.redaction)
    audit.keep("extract", name, f"{action.number}-{stem}{suffix}", f"{content}\n".encode(errors="replace"))


def source_of(page: Page, markup: str, audit: ActionRecord) -> Source:
    is_raw = page.url.startswith(RAW_URL)
    url = "" if is_raw else audit.redaction.scrub_url(urls.without_credentials(page.url))
    return Source(audit.shown(url), url, input_types.HTML, markup, rendered=True)


def scrubbed(markup: str, redaction: Redaction) -> str:
    root = tree.parse(markup)
    _scrub(root, redaction)
    return _markup(root)


async def _read(page: Page, element: ElementHandle | None, audit: ActionRecord) -> tree.Element:
    try:
        if element:
            await element.evaluate(_SET_MARK, True)
        dom = await read_dom(page, BackendOptions())
    finally:
        if element:
            with contextlib.suppress(Error):
                await element.evaluate(_SET_MARK, False)
    if dom.warnings and not element:
        audit.warnings.append("Text in frames was left out.")
    root = tree.parse(dom.html)
    if element and not tree.select(root, f"[{_MARK}]"):
        raise not_supported("The element is not part of what the page shows.")
    if audit.redaction.secrets:
        _scrub(root, audit.redaction)
    return root


def _scrub(root: tree.Element, redaction: Redaction) -> None:
    """On the tree, so that a short secret cannot damage the markup."""
    for node in root.iter(etree.Element):
        for part in ("text", "tail"):
            if (text := getattr(node, part)) and (clean := redaction.scrub(text)) != text:
                setattr(node, part, _storable(clean))
        for name, value in node.items():
            if (clean := redaction.scrub(value)) != value:
                node.set(name, _storable(clean))


def scrub_again(content: str, content_format: str, redaction: Redaction) -> str:
    """Markup can split a secret over several elements, which extraction joins."""
    if content_format == "json":
        wrapped = json.loads(content)
        return to_json(wrapped | {"content": redaction.scrub(wrapped["content"])})
    return content if content_format == "html" else redaction.scrub(content)


def _storable(text: str) -> str:
    """lxml parses control characters, but refuses to be given them."""
    return re.sub("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]", "", text)


def _markup(node: tree.Element) -> str:
    return etree.tostring(node, encoding="unicode", method="html", with_tail=False)
