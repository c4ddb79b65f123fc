"""One function for each kind of action. Its `@kind` line names it as plans do, and says what it does.

To add one, write its function here and declare its options as an `ActionJob` in `jobs/browse.py`.
Plans accept it once its keys are in the published format, `schemas/actions.json`.
"""

import asyncio
import contextlib
import re
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Literal

from playwright.async_api import ElementHandle, Error
from playwright.async_api import TimeoutError as PlaywrightTimeout

from aget import urls
from aget.browser import scripts
from aget.browser.errors import is_stale
from aget.browser.tab import parsing
from aget.browser.tab.perform import ActionKind, Attempt, PageEffect
from aget.browser.tab.refusals import check_element, leaves_origin, not_supported, too_slow
from aget.errors import AgetError, Code
from aget.jobs import keys
from aget.jobs.content import ContentOptions
from aget.store import runs

# Of a reading action's time, the part that it may spend waiting for content to stop arriving.
SETTLING_SHARE = 0.6
MAX_NAME_CHARS = 80

_LOAD_STATES: dict[str, Literal["domcontentloaded", "load", "networkidle"]] = {
    "dom_content_loaded": "domcontentloaded",
    "load": "load",
    "network_idle": "networkidle",
}
_TEXT_FIELDS = "css=input:not([type=submit], [type=button], [type=checkbox], [type=radio]), textarea"
_HAS_FOCUS = "(node) => node.matches(':focus-within') || node.getRootNode().activeElement === node"
_FIND_OPTION = """(select, { value, label, index, option }) => {
  const plain = (text) => text?.replace(/\\s+/g, " ").trim().toLowerCase();
  return [
    (each) => each.value === value || each.label === label || each.index === index || each.label === option,
    (each) => each.value === option,
    (each) => plain(each.label) === plain(option),
  ].map((test) => [...select.options].findIndex(test)).find((place) => place >= 0) ?? -1;
}"""
_IS_CHECKED = """(node) => {
  const box = node.control ?? node;
  if (box.matches("input[type=checkbox i], input[type=radio i]")) return box.checked;
  const said = box.getAttribute("aria-checked") ?? box.getAttribute("aria-pressed");
  return said === null ? null : said === "true";
}"""
# A styled checkbox lies under its label, which must get the click.
_LABEL_ON_TOP = """(node) => {
  if (!Element.prototype.matches.call(node, "input[type=checkbox i], input[type=radio i]")) return node;
  node.scrollIntoView({ block: "nearest", behavior: "instant" });
  const { x, y, width, height } = node.getBoundingClientRect();
  const label = node.getRootNode().elementFromPoint(x + width / 2, y + height / 2)?.closest("label");
  return label && (label.control === node || label === node.nextElementSibling) ? label : node;
}"""

KINDS: dict[str, ActionKind] = {}


def kind(name: str, effect: PageEffect) -> Callable[[Callable[[Attempt], Awaitable[None]]], ActionKind]:
    return lambda function: KINDS.setdefault(name, ActionKind(function, effect))


@kind("click", PageEffect.CHANGES)
async def click(attempt: Attempt) -> None:
    await _click(attempt, await attempt.element())


@kind("check", PageEffect.CHANGES)
async def check(attempt: Attempt) -> None:
    element, wanted = await attempt.element(), attempt.action.get("checked", True)
    is_checked = await element.evaluate(_IS_CHECKED)
    if is_checked is None:
        raise not_supported("The element is no checkbox or radio button.", "Use click.")
    if is_checked == wanted:
        return
    await _click(attempt, element)
    unchanged = not_supported("A click did not change it.", "To clear a radio button, check another.")
    with contextlib.suppress(Error):  # The click has led to another page.
        while await element.evaluate("(node) => node.isConnected"):
            if await element.evaluate(_IS_CHECKED) == wanted:
                return
            await attempt.pause_or(unchanged)


@kind("type", PageEffect.CHANGES)
async def type_text(attempt: Attempt) -> None:
    action, field = attempt.action, await _field_of(await attempt.element())
    if action.is_sensitive:
        await attempt.tab.targets.mask(field)
    await check_element(field, "type", text=action.get("text"))
    if action.get("submit"):  # If Enter would be refused, nothing is typed.
        await check_element(field, "press", key="Enter", consent=attempt.tab.consent)
    await field.wait_for_element_state("visible", timeout=attempt.ms_left)
    # Text goes wherever the focus is, and a script may move the focus on.
    await field.focus()
    await check_element(field, "focused")
    try:
        await field.fill(action.get("text"), timeout=attempt.ms_left)
    except Error as error:
        if isinstance(error, PlaywrightTimeout) or is_stale(error):
            raise
        retry = "Check its type, such as number or date."
        raise not_supported("The field does not take this text.", retry) from None
    if action.get("submit"):
        await _press(attempt, "Enter")


@kind("select", PageEffect.CHANGES)
async def select(attempt: Attempt) -> None:
    menu = await _field_of(await attempt.element())
    await check_element(menu, "select")
    wanted = {key: attempt.action.get(key) for key in ("value", "label", "index", "option")}
    while (index := await menu.evaluate(_FIND_OPTION, wanted)) < 0:
        retry = "Check it against the page's options."
        await attempt.pause_or(AgetError(Code.SELECTOR_NOT_FOUND, "The menu has no such option.", retry))
    await menu.select_option(index=index, timeout=attempt.ms_left)


@kind("press", PageEffect.CHANGES)
async def press(attempt: Attempt) -> None:
    if element := await attempt.element_if_named():
        field = await _field_of(element)
        await field.focus()
        if not await field.evaluate(_HAS_FOCUS):
            raise not_supported("The element takes no keys.", "Click it, or press the key with no target.")
    await _press(attempt, keys.spelled(attempt.action.get("key")))


@kind("submit", PageEffect.CHANGES)
async def submit(attempt: Attempt) -> None:
    element = await attempt.element()
    await check_element(element, "submit")
    try:
        is_sent = await element.evaluate(scripts.read("submit"))
    except Error as error:
        if not is_stale(error):
            raise
        return  # The next page has come already. Another attempt would send the form twice.
    if not is_sent:
        raise not_supported("The form has empty or invalid fields, so it was not sent.", "Fill them first.")


@kind("scroll", PageEffect.SCROLLS)
async def scroll(attempt: Attempt) -> None:
    if element := await attempt.element_if_named():
        await element.evaluate("(node) => node.scrollIntoView({ block: 'center', behavior: 'instant' })")
    else:
        controls = await attempt.tab.targets.controls()
        await controls.evaluate(scripts.read("scroll"), attempt.action.get("direction"))


@kind("back", PageEffect.NAVIGATES)
async def back(attempt: Attempt) -> None:
    earlier = await attempt.tab.navigation.earlier_url()
    if earlier in (None, "about:blank"):
        raise not_supported("There is no earlier page.", "Use goto.")
    if attempt.tab.navigation.leaves(earlier):
        raise leaves_origin()
    await attempt.tab.page.go_back(wait_until="commit", timeout=0)


@kind("goto", PageEffect.NAVIGATES)
async def goto(attempt: Attempt) -> None:
    page, navigation = attempt.tab.page, attempt.tab.navigation
    url = urls.resolve(
        navigation.home if navigation.leaves(page.url) else page.url, attempt.action.get("url")
    )
    if not url or not (urls.is_http(url) or urls.is_file(url)) or navigation.leaves(url):
        raise leaves_origin()
    await page.goto(urls.without_credentials(url), wait_until="commit", timeout=0)


@kind("wait", PageEffect.WAITS)
async def wait(attempt: Attempt) -> None:
    tab, action = attempt.tab, attempt.action
    if action.get("gone"):
        while element := await tab.targets.look_up(action):
            await tab.targets.note_durable_target(element, action)
            await element.dispose()
            await attempt.pause_or(too_slow("The target did not go in time."))
    elif action.get("load_state") == "settled":
        tab.warnings += await tab.settle(attempt.ms_left / 1000)
    elif state := action.get("load_state"):
        await tab.page.wait_for_load_state(_LOAD_STATES[state], timeout=attempt.ms_left)
    elif duration_ms := action.get("duration_ms"):
        # A pause fails only if its own timeout_ms is shorter than it.
        await asyncio.sleep(min(duration_ms, limit := action.get("timeout_ms", duration_ms)) / 1000)
        if limit < duration_ms:
            raise TimeoutError
    else:
        await attempt.element_if_named()


@kind("capture", PageEffect.READS)
async def capture(attempt: Attempt) -> None:
    tab, action, element = attempt.tab, attempt.action, await _element_to_read(attempt)
    name, picture = action.get("name"), None
    copy = await _copy(attempt, element) if action.get("html") else None
    if action.get("screenshot"):
        secrets = tab.redaction.secrets
        frames = tab.page.frames if secrets else []
        mask = [
            part for each in frames for part in (each.locator(_TEXT_FIELDS), *map(each.get_by_text, secrets))
        ]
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
    copy = await _copy(attempt, await _element_to_read(attempt))
    attempt.time_limit.reschedule(None)  # The page worker has a time limit of its own.
    document = await tab.parse(parsing.document, copy, options)
    tab.warnings += document.warnings
    name = action.get("name") or f"extract-{action.number}"
    stem = re.sub(r"[^A-Za-z0-9._-]", "-", name)[:MAX_NAME_CHARS]
    file_name = f"{action.number}-{stem}{Path(runs.CONTENT_NAMES[options.content_format]).suffix}"
    attempt.record.keep("extract", name, file_name, f"{document.content}\n".encode(errors="replace"))


async def _click(attempt: Attempt, element: ElementHandle) -> None:
    element = (await element.evaluate_handle(_LABEL_ON_TOP)).as_element() or element
    await check_element(element, "click", consent=attempt.tab.consent)
    # What lies under the pointer is known only once the element is in view and uncovered.
    await element.hover(timeout=attempt.ms_left)
    await check_element(element, "click", consent=attempt.tab.consent)
    await element.click(timeout=attempt.ms_left, no_wait_after=True)


async def _press(attempt: Attempt, key: str) -> None:
    """A key goes wherever the focus is, so that element is the one to check."""
    focused = await attempt.tab.targets.focused()
    await attempt.tab.navigation.guard_frame_of(focused)
    await check_element(focused, "press", key=key, consent=attempt.tab.consent)
    await attempt.tab.page.keyboard.press(key)


async def _field_of(element: ElementHandle) -> ElementHandle:
    """A label stands for its field."""
    field = await element.evaluate_handle("(node) => node instanceof HTMLLabelElement && node.control")
    return field.as_element() or element


async def _element_to_read(attempt: Attempt) -> ElementHandle | None:
    if not attempt.tab.is_settled:
        await attempt.tab.wait_for_content(ContentOptions(), attempt.ms_left / 1000 * SETTLING_SHARE)
    return await attempt.element_if_named()


async def _copy(attempt: Attempt, element: ElementHandle | None) -> parsing.TabCopy:
    copy = await attempt.tab.copy(only=element)
    if copy.warnings and not element:  # The copy's own warnings name options that a plan does not have.
        attempt.tab.warnings.append("Text in frames was left out.")
    return copy
