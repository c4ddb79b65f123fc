"""Runs a plan's actions in order, each within its time, until one fails."""

import asyncio
import contextlib
import time
from typing import Literal

from playwright.async_api import Error
from playwright.async_api import TimeoutError as PlaywrightTimeout

from aget.browser import errors
from aget.browser.actions import changing, elements, reading, tabs
from aget.browser.actions.audit import Audit
from aget.browser.actions.errors import too_slow
from aget.browser.actions.job import InteractJob
from aget.browser.actions.plan import Action, Plan
from aget.browser.settle import settle
from aget.errors import AgetError, Code
from aget.jobs.content import ContentOptions
from aget.sessions.replay import Replay

# Lets an action give its own reason for running out of time, before it is cut off.
GRACE_SECONDS = 2
# Of a reading action's time, the part that it may spend waiting for content to stop arriving.
SETTLING_SHARE = 0.6

# Time for the page's handlers to react, so that what they cause is laid to the right action.
_MOMENT = "() => new Promise((done) => setTimeout(done, 50))"
_CHANGING = ("click", "type", "select", "submit")
_LOAD_STATES: dict[str, Literal["domcontentloaded", "load", "networkidle"]] = {
    "dom_content_loaded": "domcontentloaded",
    "load": "load",
    "network_idle": "networkidle",
}


async def execute(job: InteractJob, plan: Plan, replay: Replay, audit: Audit) -> None:
    opening = tabs.users_tab(job.cdp_port, job.timeout) if job.cdp_port else tabs.new_tab(job, replay)
    try:
        async with opening as tab, asyncio.timeout(job.timeout):
            await Executor(tab, job, plan, audit).run()
    except (TimeoutError, PlaywrightTimeout):
        retry = "Raise --timeout, or the plan's navigation_timeout_ms."
        raise AgetError(Code.TIMEOUT, "The time for the run was used up.", retry) from None
    except Error as error:
        explained = errors.explain(error)
        if explained.code is Code.EXTRACTION_FAILED:
            explained.retry = "Check the address, and that the page stays open."
        raise explained from None


class Executor:
    def __init__(self, tab: tabs.ActionTab, job: InteractJob, plan: Plan, audit: Audit) -> None:
        self._tab, self._job, self._plan, self._audit = tab, job, plan, audit
        self._navigation_seconds = (plan.navigation_timeout_ms or job.timeout * 1000) / 1000
        self._is_settled = False

    async def run(self) -> None:
        tab, audit = self._tab, self._audit
        try:
            if self._job.is_current_tab:
                audit.initial_url = tab.page.url
            else:
                await tab.watch.over(tabs.load(tab, self._navigation_seconds))
            for action in self._plan.actions:
                with audit.recording(action):
                    await tab.watch.over(self._step(action))
        finally:
            if not tab.page.url.startswith(("about:", "chrome-error:")):
                audit.final_url = self._job.source if self._job.is_local else tab.page.url

    async def _step(self, action: Action) -> None:
        await self._arrive()
        seconds = self._plan.seconds_for(action)
        deadline = time.monotonic() + seconds
        try:
            async with asyncio.timeout(seconds + GRACE_SECONDS):
                while not await self._attempt(action, deadline):
                    if time.monotonic() >= deadline:
                        raise too_slow("The page kept replacing the element.")
                    await asyncio.sleep(elements.POLL_SECONDS)
        except (TimeoutError, PlaywrightTimeout):
            hint = " The element may be hidden, covered or disabled." if action.type in _CHANGING else ""
            raise too_slow(f"It did not finish in time.{hint}") from None
        self._is_settled = action.type in ("capture", "extract")
        if action.type in _CHANGING:
            await self._arrive(after_moment=True)

    async def _arrive(self, after_moment: bool = False) -> None:
        try:
            async with asyncio.timeout(self._navigation_seconds):
                if after_moment:
                    with contextlib.suppress(Error):  # The next page has come already.
                        await self._tab.page.evaluate(_MOMENT)
                await self._tab.watch.arrival()
        except TimeoutError:
            message = "The next page did not load in time."
            raise AgetError(Code.ACTION_TIMEOUT, message, "Raise navigation_timeout_ms.") from None

    async def _attempt(self, action: Action, deadline: float) -> bool:
        try:
            await self._perform(action, deadline)
        except Error as error:
            if isinstance(error, PlaywrightTimeout) or not elements.is_stale(error):
                raise
            return False
        return True

    async def _perform(self, action: Action, deadline: float) -> None:
        page = self._tab.page
        if action.type in ("capture", "extract") and not self._is_settled:
            until = time.monotonic() + (deadline - time.monotonic()) * SETTLING_SHARE
            self._audit.warnings += await settle(page, self._tab.traffic, ContentOptions(), until)
        element = await elements.find(page, action, deadline) if action.selector else None
        match action.type:
            case "wait" if action.load_state:
                await page.wait_for_load_state(
                    _LOAD_STATES[action.load_state], timeout=changing.ms_until(deadline)
                )
            case "wait" if action.duration_ms:
                await asyncio.wait_for(asyncio.sleep(action.duration_ms / 1000), _wait_limit(action))
            case "click" if element:
                await changing.click(element, self._job.allow_submit, deadline)
            case "type" if element:
                await changing.type_text(element, action, deadline)
            case "select" if element:
                await changing.select(element, action, deadline)
            case "submit" if element:
                await changing.submit(element)
            case "capture":
                await reading.capture(page, element, action, self._audit)
            case "extract":
                await reading.extract(page, element, action, self._audit)


def _wait_limit(action: Action) -> float | None:
    """A pause fails only if its own timeout_ms is shorter than it."""
    return (
        action.timeout_ms / 1000
        if action.timeout_ms and action.timeout_ms < (action.duration_ms or 0)
        else None
    )
