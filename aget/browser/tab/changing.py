"""The actions that change a page: click, type, select, check, press and submit."""

import asyncio
import contextlib
import time

from playwright.async_api import ElementHandle, Error, Page
from playwright.async_api import TimeoutError as PlaywrightTimeout

from aget.browser import scripts
from aget.browser.tab import elements
from aget.browser.tab.errors import not_supported
from aget.browser.tab.plan import Action
from aget.errors import AgetError, Code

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
# A styled checkbox lies under its label.
_COVER = """(node) => {
  if (!Element.prototype.matches.call(node, "input[type=checkbox i], input[type=radio i]")) return node;
  node.scrollIntoView({ block: "nearest", behavior: "instant" });
  const { x, y, width, height } = node.getBoundingClientRect();
  const label = node.getRootNode().elementFromPoint(x + width / 2, y + height / 2)?.closest("label");
  return label && (label.control === node || label === node.nextElementSibling) ? label : node;
}"""


def ms_until(deadline: float) -> float:
    return max(1, (deadline - time.monotonic()) * 1000)  # To Playwright, 0 means no limit.


async def click(element: ElementHandle, may: elements.SubmitConsent, deadline: float) -> None:
    element = (await element.evaluate_handle(_COVER)).as_element() or element
    await elements.check(element, "click", may=may)
    # What lies under the pointer is known only once the element is in view and uncovered.
    await element.hover(timeout=ms_until(deadline))
    await elements.check(element, "click", may=may)
    await element.click(timeout=ms_until(deadline), no_wait_after=True)


async def check(element: ElementHandle, wanted: bool, may: elements.SubmitConsent, deadline: float) -> None:
    is_checked = await element.evaluate(_IS_CHECKED)
    if is_checked is None:
        raise not_supported("The element is no checkbox or radio button.", "Use click.")
    if is_checked == wanted:
        return
    await click(element, may, deadline)
    with contextlib.suppress(Error):  # The click has led to another page.
        while await element.evaluate("(node) => node.isConnected"):
            if await element.evaluate(_IS_CHECKED) == wanted:
                return
            if time.monotonic() >= deadline:
                raise not_supported("A click did not change it.", "To clear a radio button, check another.")
            await asyncio.sleep(elements.POLL_SECONDS)


async def press(page: Page, focused: ElementHandle, key: str, may: elements.SubmitConsent) -> None:
    await elements.check(focused, "press", key=key, may=may)
    await page.keyboard.press(key)


async def focus(element: ElementHandle) -> None:
    field = await elements.control_of(element)
    await field.focus()
    if not await field.evaluate(
        "(node) => node.matches(':focus-within') || node.getRootNode().activeElement === node"
    ):
        raise not_supported("The element takes no keys.", "Click it, or press the key with no target.")


async def type_text(
    element: ElementHandle, action: Action, may: elements.SubmitConsent, deadline: float
) -> None:
    field = await elements.control_of(element)
    await elements.check(field, "type", action.text)
    if action.submit:  # Refused before anything is typed.
        await elements.check(field, "press", key="Enter", may=may)
    await field.wait_for_element_state("visible", timeout=ms_until(deadline))
    # Text goes wherever the focus is, and a script may pass that on.
    await field.focus()
    await elements.check(field, "focused")
    try:
        await field.fill(action.text, timeout=ms_until(deadline))
    except Error as error:
        if isinstance(error, PlaywrightTimeout) or elements.is_stale(error):
            raise
        raise not_supported(
            "The field does not take this text.", "Check its type, such as number or date."
        ) from None


async def select(element: ElementHandle, action: Action, deadline: float) -> None:
    menu = await elements.control_of(element)
    await elements.check(menu, "select")
    wanted = {"value": action.value, "label": action.label, "index": action.index, "option": action.option}
    while (index := await menu.evaluate(_FIND_OPTION, wanted)) < 0:
        if time.monotonic() >= deadline:
            retry = "Check it against the page's options."
            raise AgetError(Code.SELECTOR_NOT_FOUND, "The menu has no such option.", retry)
        await asyncio.sleep(elements.POLL_SECONDS)
    await menu.select_option(index=index, timeout=ms_until(deadline))


async def submit(element: ElementHandle) -> None:
    await elements.check(element, "submit")
    try:
        is_sent = await element.evaluate(scripts.read("submit"))
    except Error as error:
        if not elements.is_stale(error):
            raise
        return  # The next page has come already. Another attempt would send the form twice.
    if not is_sent:
        raise not_supported("The form has empty or invalid fields, so it was not sent.", "Fill them first.")
