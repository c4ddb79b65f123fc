"""Answering a dialog, and choosing a tab."""

import time

from aget.browser.tab.perform import Attempt, PageEffect, kind
from aget.browser.tab.refusals import not_supported


@kind("dialog", PageEffect.NAVIGATES)
async def dialog(attempt: Attempt) -> None:
    tab, action = attempt.tab, attempt.action
    _shorten(attempt)
    while not tab.dialogs.is_waiting:
        await attempt.pause_or(not_supported("No dialog is open.", "Use click for one that the page draws."))
    tab.submits.resume(tab.dialogs.shown_at)
    await tab.dialogs.answer(action.get("answer") == "accept", action.get("text"))


@kind("tab", PageEffect.NAVIGATES)
async def choose_tab(attempt: Attempt) -> None:
    tabs, number = attempt.tab.tabs, attempt.action.get("number")
    _shorten(attempt)
    while not (found := [tab for tab in tabs.open if tab.number == number]):
        numbers = ", ".join(str(tab.number) for tab in tabs.open)
        await attempt.pause_or(not_supported(f"There is no tab {number}.", f"Give one of: {numbers}."))
    await tabs.choose(found[0])


def _shorten(attempt: Attempt) -> None:
    """A plan waits for what is not there as for an element. In browse, a reply would have told of it."""
    tab = attempt.tab
    patience_ms = min(attempt.action.get("timeout_ms", tab.action_timeout_ms), attempt.ms_left / 2)
    attempt.deadline = time.monotonic() + (0 if tab.is_stepwise else patience_ms / 1000)
