"""The actions that change what is in view."""

from aget.browser import scripts
from aget.browser.tab.perform import Attempt, PageEffect, kind


@kind("scroll", PageEffect.SCROLLS)
async def scroll(attempt: Attempt) -> None:
    if element := await attempt.element_if_named():
        await element.evaluate("(node) => node.scrollIntoView({ block: 'center', behavior: 'instant' })")
    else:
        controls = await attempt.tab.targets.controls()
        await controls.evaluate(scripts.read("scroll"), attempt.action.get("direction"))
