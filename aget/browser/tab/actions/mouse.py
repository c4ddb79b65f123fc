"""The actions of the mouse."""

import contextlib

from playwright.async_api import ElementHandle, Error

from aget.browser.tab.perform import Attempt, PageEffect, kind
from aget.browser.tab.refusals import check_element, not_supported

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


@kind("click", PageEffect.CHANGES)
async def click(attempt: Attempt) -> None:
    await click_element(attempt, await attempt.element())


@kind("check", PageEffect.CHANGES)
async def check(attempt: Attempt) -> None:
    element, wanted = await attempt.element(), attempt.action.get("checked", True)
    is_checked = await element.evaluate(_IS_CHECKED)
    if is_checked is None:
        raise not_supported("The element is no checkbox or radio button.", "Use click.")
    if is_checked == wanted:
        return
    await click_element(attempt, element)
    unchanged = not_supported("A click did not change it.", "To clear a radio button, check another.")
    with contextlib.suppress(Error):  # The click has led to another page.
        while await element.evaluate("(node) => node.isConnected"):
            if await element.evaluate(_IS_CHECKED) == wanted:
                return
            await attempt.pause_or(unchanged)


async def click_element(attempt: Attempt, element: ElementHandle) -> None:
    element = (await element.evaluate_handle(_LABEL_ON_TOP)).as_element() or element
    await check_element(element, "click", consent=attempt.tab.consent)
    # What lies under the pointer is known only once the element is in view and uncovered.
    await element.hover(timeout=attempt.ms_left)
    await check_element(element, "click", consent=attempt.tab.consent)
    await element.click(timeout=attempt.ms_left, no_wait_after=True)
