"""Finds an action's element, and judges whether the action may touch it."""

import asyncio
import copy
import time
from dataclasses import dataclass

from playwright.async_api import ElementHandle, Error, Page

from aget.browser import scripts
from aget.browser.tab.errors import leaves_origin, needs_submit, needs_user, not_supported, too_slow
from aget.browser.tab.plan import Action
from aget.errors import AgetError, Code, usage_error
from aget.jobs.css import css

POLL_SECONDS = 0.05

# By the names that refusal.js gives.
_HAZARDS = {
    "secret": AgetError(
        Code.UNSAFE_ACTION,
        "aget does not touch password or one-time-code fields, or send their forms.",
        "Log in yourself with aget session login start, and pass --session.",
    ),
    "submits": needs_submit("The action would submit a form."),
    "newline": AgetError(
        Code.REQUIRES_CONFIRMATION,
        "A line break in a one-line field can submit its form.",
        "Leave it out, and submit the form as a step of its own.",
    ),
    "file": needs_user("The element is a file input."),
    "download": needs_user("The link is a download."),
    "popup": needs_user("It would open another window."),
    "leaves": leaves_origin(),
    "frame": not_supported(
        "The action would land in a frame.", "Name a target in it, or open the frame's own address."
    ),
    "not_field": not_supported("The element takes no text."),
    "not_select": not_supported("The element is not a <select>.", "Use click for a scripted menu."),
    "no_form": not_supported("The element belongs to no form."),
}


def is_stale(error: Error) -> bool:
    """Whether the page replaced the element or the document, so that looking again may help."""
    return any(
        sign in error.message for sign in ("not attached", "context was destroyed", "Cannot find context")
    )


async def find(page: Page, action: Action, deadline: float) -> ElementHandle:
    """Playwright's own selectors would admit XPath, text matching and chains."""
    while True:
        found = await page.evaluate_handle(scripts.read("match_selector"), css(action.selector or ""))
        count = await found.evaluate("({ count }) => count")
        if count is None:
            raise usage_error("The browser does not take the selector for CSS.", "Use standard CSS.")
        if count > 1 and action.match == "unique":
            can_choose = action.type in ("wait", "capture", "extract")
            retry = 'Narrow it, or add "match": "first".' if can_choose else "Narrow it to one."
            raise AgetError(Code.SELECTOR_AMBIGUOUS, f"The selector matches {count} elements.", retry)
        if element := (await found.get_property("first")).as_element():
            return element
        if time.monotonic() >= deadline:
            message = "Nothing matched the selector in time."
            if action.type == "wait":
                raise too_slow(message)
            raise AgetError(Code.SELECTOR_NOT_FOUND, message, "Check it against a capture of the page.")
        await asyncio.sleep(POLL_SECONDS)


async def control_of(element: ElementHandle) -> ElementHandle:
    """A label stands for its field."""
    control = await element.evaluate_handle("(node) => node instanceof HTMLLabelElement && node.control")
    return control.as_element() or element


@dataclass
class SubmitConsent:
    """Which forms may be sent, and whether one was."""

    any_form: bool
    searches: bool
    was_used: bool = False


async def check(
    element: ElementHandle, action: str, text: str = "", key: str = "", may: SubmitConsent | None = None
) -> None:
    given = {"action": action, "hasNewline": "\n" in text or "\r" in text, "key": key}
    source = scripts.with_helper("refusal", "is_search")
    hazard = await element.evaluate(source, given)
    if (
        may
        and hazard in ("submits", "searches")
        and (may.any_form or (may.searches and hazard == "searches"))
    ):
        may.was_used = True
    elif hazard:
        # A copy, since raising an error adds to its traceback.
        raise copy.copy(_HAZARDS["submits" if hazard == "searches" else hazard])
