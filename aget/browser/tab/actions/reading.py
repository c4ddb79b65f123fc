"""The actions that write a file of the page."""

import re
from pathlib import Path

from playwright.async_api import ElementHandle

from aget.browser.tab import parsing
from aget.browser.tab.gathering import Pager
from aget.browser.tab.perform import Attempt, PageEffect, kind
from aget.jobs.content import ContentOptions
from aget.jobs.gathering import Gathering
from aget.store import runs

# Of a reading action's time, the part that it may spend waiting for content to stop arriving.
SETTLING_SHARE = 0.6
MAX_NAME_CHARS = 80
_TEXT_FIELDS = "css=input:not([type=submit], [type=button], [type=checkbox], [type=radio]), textarea"


@kind("capture", PageEffect.READS)
async def capture(attempt: Attempt) -> None:
    tab, action, element = attempt.tab, attempt.action, await _element_to_read(attempt)
    name, picture = action.get("name"), None
    copy = await _copy(attempt, element) if action.get("html") else None
    if action.get("screenshot"):
        frames = tab.page.frames if tab.redaction.secrets else []
        mask = [each.locator(_TEXT_FIELDS).or_(each.get_by_text(tab.redaction.pattern)) for each in frames]
        if element:
            picture = await element.screenshot(mask=mask)
        else:
            picture = await tab.page.screenshot(mask=mask, full_page=action.get("full_page", True))
    if copy:
        attempt.time_limit.reschedule(None)  # The page worker has a time limit of its own.
        markup = await tab.parse(parsing.markup, copy)
        attempt.record.keep("capture-html", name, f"{name}.html", f"{markup}\n".encode(errors="replace"))
    if picture:
        attempt.record.keep("capture-screenshot", name, f"{name}.png", picture)


@kind("extract", PageEffect.READS)
async def extract(attempt: Attempt) -> None:
    tab, action = attempt.tab, attempt.action
    options = ContentOptions(content_format=action.get("content_format", "markdown"))
    if pages := action.get("max_pages"):
        attempt.time_limit.reschedule(None)  # Each page has a time limit of its own.
        pager = Pager(tab, attempt.record, options, tab.navigation_timeout_ms / 1000)
        copies, warnings = await pager.gather(Gathering(all=True, max_pages=pages))
        tab.warnings += warnings
    else:
        copies = [await _copy(attempt, await _element_to_read(attempt))]
        attempt.time_limit.reschedule(None)  # The page worker has a time limit of its own.
    document = await tab.parse(parsing.joined, copies, options)
    tab.warnings += document.warnings
    name = action.get("name") or f"extract-{action.number}"
    stem = re.sub(r"[^A-Za-z0-9._-]", "-", name)[:MAX_NAME_CHARS]
    file_name = f"{action.number}-{stem}{Path(runs.CONTENT_NAMES[options.content_format]).suffix}"
    attempt.record.keep("extract", name, file_name, f"{document.content}\n".encode(errors="replace"))


async def _element_to_read(attempt: Attempt) -> ElementHandle | None:
    if not attempt.tab.is_settled:
        await attempt.tab.wait_for_content(ContentOptions(), attempt.ms_left / 1000 * SETTLING_SHARE)
    return await attempt.element_if_named()


async def _copy(attempt: Attempt, element: ElementHandle | None) -> parsing.TabCopy:
    copy = await attempt.tab.copy(only=element)
    if copy.warnings and not element:  # The copy's own warnings name options that a plan does not have.
        attempt.tab.warnings.append("Text in frames was left out.")
    return copy
