"""Runs actions, each within its time and under the guards: those of a plan, or the steps of browse."""

import asyncio
import contextlib
import time
from collections.abc import Iterator
from typing import Literal

from playwright.async_api import ElementHandle, Error
from playwright.async_api import TimeoutError as PlaywrightTimeout

from aget.browser import errors
from aget.browser.settle import settle, until_quiet
from aget.browser.tab import changing, elements, keys, moving, reading, tabs
from aget.browser.tab.errors import too_slow
from aget.browser.tab.job import InteractJob
from aget.browser.tab.plan import Action, Plan
from aget.browser.tab.record import ActionRecord
from aget.browser.tab.targets import Targets
from aget.errors import AgetError, Code, Reason
from aget.jobs.acting import ActingJob
from aget.jobs.content import ContentOptions
from aget.sessions.replay import Replay

# Lets an action give its own reason for running out of time, before it is cut off.
GRACE_SECONDS = 2
# Of a reading action's time, the part that it may spend waiting for content to stop arriving.
SETTLING_SHARE = 0.6
SETTLING_SECONDS = 8
LAST_SETTLING_SECONDS = 2
QUIET_SECONDS = 0.15
# In the user's tab aget cannot see the timers with which a page waits for typing to end.
QUIET_SECONDS_IN_USERS_TAB = 0.5

# Time for the page's handlers to react, so that what they cause is laid to the right action.
_MOMENT = "() => new Promise((done) => setTimeout(done, 50))"
_CHANGING = ("click", "type", "select", "submit", "check", "press")
_LOAD_STATES: dict[str, Literal["domcontentloaded", "load", "networkidle"]] = {
    "dom_content_loaded": "domcontentloaded",
    "load": "load",
    "network_idle": "networkidle",
}


async def execute(job: InteractJob, plan: Plan, replay: Replay, audit: ActionRecord) -> None:
    opening = tabs.users_tab(job.cdp_port, job, audit.warnings) if job.cdp_port else tabs.new_tab(job, replay)
    with explained("Raise --timeout, or the plan's navigation_timeout_ms."):
        async with opening as tab, asyncio.timeout(job.timeout):
            await Executor(tab, job, plan, audit).run()


@contextlib.contextmanager
def explained(when_late: str) -> Iterator[None]:
    try:
        yield
    except (TimeoutError, PlaywrightTimeout):
        raise AgetError(Code.TIMEOUT, "The time for the run was used up.", when_late) from None
    except Error as error:
        failure = errors.explain(error)
        if failure.kind is Reason.BROWSER_FAILED:
            failure.retry = "Check the address, and that the page stays open."
        raise failure from None


class Executor:
    def __init__(self, tab: tabs.ActionTab, job: ActingJob, plan: Plan, audit: ActionRecord) -> None:
        self._tab, self._job, self._plan, self._audit = tab, job, plan, audit
        self._navigation_seconds = (plan.navigation_timeout_ms or job.timeout * 1000) / 1000
        self._is_settled = False
        is_browsing = not isinstance(job, InteractJob)
        self.submitting = tab.sending.may
        tab.sending.scrub = audit.redaction.scrub_url
        self.targets = Targets(tab.page, audit.redaction, gives_references=is_browsing)

    async def run(self) -> None:
        try:
            await self.begin()
            for action in self._plan.actions:
                with self._audit.recording(action):
                    await self._tab.watch.over(self._step_of_plan(action))
        finally:
            self._audit.warnings += self._tab.sending.take_warnings()
            self.note_address()

    async def _step_of_plan(self, action: Action) -> None:
        await self.step(action)
        if action.type in _CHANGING and action is self._plan.actions[-1]:
            # What it sends after a pause must still be judged, and reported.
            await self.settle(LAST_SETTLING_SECONDS)

    async def begin(self) -> None:
        if self._job.is_current_tab:
            self._audit.initial_url = self._tab.page.url
        else:
            await self._tab.watch.over(tabs.load(self._tab, self._navigation_seconds))

    def note_address(self) -> None:
        if not self._tab.page.url.startswith(("about:", "chrome-error:")):
            self._audit.final_url = self._job.source if self._job.is_local else self._tab.page.url

    async def step(self, action: Action) -> None:
        """Call it under the tab's watch."""
        async with self._tab.sending.step(changes_page=action.type in _CHANGING):
            await self._step(action)

    async def _step(self, action: Action) -> None:
        if action.type in ("back", "goto"):
            await self._navigate(action)
        else:
            await self._arrive()
            # A name may fit an element of the page that is about to be replaced.
            if action.target and action.type != "wait" and not self._is_settled:
                await self.settle()
            await self._act(action)
        self._is_settled = action.type in ("capture", "extract")
        if action.type in (*_CHANGING, "scroll", "back", "goto"):
            await self._arrive(after_moment=True)

    async def settle(self, seconds: float = SETTLING_SECONDS) -> list[str]:
        """Returns warnings."""
        quiet = QUIET_SECONDS_IN_USERS_TAB if self._job.is_current_tab else QUIET_SECONDS
        await self._arrive()
        warnings = await until_quiet(self._tab.page, self._tab.traffic, quiet, time.monotonic() + seconds)
        await self._arrive()
        # What is open still is a long poll, for which later steps need not wait again.
        self._tab.traffic.open.clear()
        self._is_settled = True
        return warnings

    async def _navigate(self, action: Action) -> None:
        try:
            async with asyncio.timeout((action.timeout_ms or 0) / 1000 or self._navigation_seconds):
                await (moving.goto(self._tab, action.url) if action.url else moving.back(self._tab))
        except TimeoutError:
            raise too_slow("The next page did not load in time.") from None

    async def _act(self, action: Action) -> None:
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

    async def _arrive(self, after_moment: bool = False) -> None:
        try:
            async with asyncio.timeout(self._navigation_seconds):
                if after_moment:
                    with contextlib.suppress(Error):  # The next page has come already.
                        await self._tab.page.evaluate(_MOMENT)
                await self._tab.watch.arrival()
        except TimeoutError:
            message = "The next page did not load in time."
            raise AgetError(
                Code.ACTION_TIMEOUT, message, "Raise --timeout, or navigation_timeout_ms."
            ) from None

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
        if action.gone:
            return await self._until_gone(action, deadline)
        element = await self._find(action, deadline)
        try:
            if action.type in _CHANGING:
                await self._change(action, element, deadline)
            else:
                await self._observe(action, element, deadline)
        finally:
            if element:
                with contextlib.suppress(Error):
                    await element.dispose()

    async def _find(self, action: Action, deadline: float) -> ElementHandle | None:
        if not action.target:
            return await elements.find(self._tab.page, action, deadline) if action.selector else None
        element = await self.targets.find(action, deadline)
        self._plan.written["actions"][action.number] |= await self.targets.lasting(element, action)
        await self._hold_frame_of(element)
        return element

    async def _hold_frame_of(self, element: ElementHandle) -> None:
        if await element.owner_frame() is not self._tab.page.main_frame:
            await self._tab.watch.hold_frames()

    async def _until_gone(self, action: Action, deadline: float) -> None:
        while element := await self.targets.look_up(action):
            self._plan.written["actions"][action.number] |= await self.targets.lasting(element, action)
            await element.dispose()
            if time.monotonic() >= deadline:
                raise too_slow("The target did not go in time.")
            await asyncio.sleep(elements.POLL_SECONDS * 2)

    async def _change(self, action: Action, element: ElementHandle | None, deadline: float) -> None:
        match action.type:
            case "click" if element:
                await changing.click(element, self.submitting, deadline)
            case "type" if element:
                if action.sensitive:
                    await self.targets.mask(element)
                await changing.type_text(element, action, self.submitting, deadline)
                if action.submit:
                    await self._press("Enter")
            case "select" if element:
                await changing.select(element, action, deadline)
            case "check" if element:
                await changing.check(element, action.checked, self.submitting, deadline)
            case "submit" if element:
                await changing.submit(element)
            case "press":
                if element:
                    await changing.focus(element)
                await self._press(keys.spelled(action.key))

    async def _press(self, key: str) -> None:
        """A key goes wherever the focus is, so that is what the guards judge."""
        focused = await self.targets.focused()
        await self._hold_frame_of(focused)
        await changing.press(self._tab.page, focused, key, self.submitting)

    async def _observe(self, action: Action, element: ElementHandle | None, deadline: float) -> None:
        page = self._tab.page
        match action.type:
            case "wait" if action.load_state == "settled":
                self._audit.warnings += await self.settle(deadline - time.monotonic())
            case "wait" if action.load_state:
                await page.wait_for_load_state(
                    _LOAD_STATES[action.load_state], timeout=changing.ms_until(deadline)
                )
            case "wait" if action.duration_ms:
                await asyncio.wait_for(asyncio.sleep(action.duration_ms / 1000), _wait_limit(action))
            case "scroll":
                await moving.scroll(self.targets, element, action.direction)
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
