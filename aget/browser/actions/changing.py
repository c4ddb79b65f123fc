"""The actions that change a page: click, type, select and submit."""

import asyncio
import time

from playwright.async_api import ElementHandle, Error
from playwright.async_api import TimeoutError as PlaywrightTimeout

from aget.browser.actions import elements
from aget.browser.actions.errors import not_supported
from aget.browser.actions.plan import Action
from aget.errors import AgetError, Code

_FIND_OPTION = """(select, { value, label, index }) => [...select.options].findIndex(
  (option) => option.value === value || option.label === label || option.index === index)"""


def ms_until(deadline: float) -> float:
    return max(1, (deadline - time.monotonic()) * 1000)  # To Playwright, 0 means no limit.


async def click(element: ElementHandle, may_submit: bool, deadline: float) -> None:
    await elements.check(element, "click", may_submit=may_submit)
    # What lies under the pointer is known only once the element is in view and uncovered.
    await element.hover(timeout=ms_until(deadline))
    await elements.check(element, "click", may_submit=may_submit)
    await element.click(timeout=ms_until(deadline), no_wait_after=True)


async def type_text(element: ElementHandle, action: Action, deadline: float) -> None:
    field = await elements.control_of(element)
    await elements.check(field, "type", action.text)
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
    wanted = {"value": action.value, "label": action.label, "index": action.index}
    while (index := await menu.evaluate(_FIND_OPTION, wanted)) < 0:
        if time.monotonic() >= deadline:
            raise AgetError(
                Code.SELECTOR_NOT_FOUND,
                "The menu has no such option.",
                "Check it against a capture of the page.",
            )
        await asyncio.sleep(elements.POLL_SECONDS)
    await menu.select_option(index=index, timeout=ms_until(deadline))


async def submit(element: ElementHandle) -> None:
    await elements.check(element, "submit")
    try:
        is_sent = await element.evaluate(elements.script("submit"))
    except Error as error:
        if not elements.is_stale(error):
            raise
        return  # The next page has come already. Another attempt would send the form twice.
    if not is_sent:
        raise not_supported("The form has empty or invalid fields, so it was not sent.", "Fill them first.")
