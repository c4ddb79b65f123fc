"""The actions that change what is in view."""

from aget.browser import scripts
from aget.browser.tab.perform import Attempt, PageEffect, kind
from aget.browser.tab.refusals import not_supported


@kind("scroll", PageEffect.SCROLLS)
async def scroll(attempt: Attempt) -> None:
    element, direction = await attempt.element_if_named(), attempt.action.get("direction")
    if element and not direction:
        await element.evaluate("(node) => node.scrollIntoView({ block: 'center', behavior: 'instant' })")
        return
    controls = await attempt.tab.targets.controls()
    if (
        not await controls.evaluate(scripts.read("scroll"), {"direction": direction, "box": element})
        and element
    ):
        raise not_supported("Nothing in or around the target scrolls that way.")


@kind("resize", PageEffect.SCROLLS)
async def resize(attempt: Attempt) -> None:
    action = attempt.action
    await attempt.tab.page.set_viewport_size({"width": action.get("width"), "height": action.get("height")})
