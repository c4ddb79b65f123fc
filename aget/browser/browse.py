"""One open browser, from `open` to `close`."""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from typing import Self

from playwright.async_api import Error

from aget import urls
from aget.browser import current_tab
from aget.browser.dom import read_dom
from aget.browser.overview import page_text, steps
from aget.browser.overview.lines import Overview
from aget.browser.overview.page_text import Offload
from aget.browser.overview.replies import OverviewReplies
from aget.browser.tab import plan as plans
from aget.browser.tab import tabs
from aget.browser.tab.executor import SETTLING_SECONDS, Executor, explained
from aget.browser.tab.record import ActionRecord
from aget.envelope import Json, Result
from aget.errors import AgetError, Code, Reason, explain_failure, io_error
from aget.extraction.doubt import Doubt
from aget.jobs import inputs
from aget.jobs.backend import BackendOptions
from aget.jobs.browse import BrowseJob, CloseJob, LookJob, OpenJob, ReadPageJob, ScreenshotJob, TimedJob
from aget.sessions.login_pages import asked_for_login, bot_check, login_required
from aget.sessions.replay import Replay
from aget.steps import NextStep
from aget.store import files

__all__ = ["Browsing", "Offload"]

# A page with more lines than this is no login form or bot check.
MAX_OBSTACLE_LINES = 300
LANDING_SECONDS = 2

_WHEN_LATE = "The page may be frozen. Try again, or open it with a larger --timeout."


class Browsing:
    """A step that fails raises AgetError, and leaves the browser open."""

    _tab: tabs.ActionTab
    _executor: Executor
    _viewer: OverviewReplies

    def __init__(self, job: OpenJob, offload: Offload) -> None:
        self._job, self._offload = job, offload
        self._replay = Replay(job.session)
        self._replay.check(job.source)
        self._plan = plans.Plan([], {"schema_version": plans.FORMAT, "actions": []})
        self._audit = ActionRecord(job, self._plan)
        self._done: list[Json] = []
        self._held = contextlib.AsyncExitStack()
        self._collecting: asyncio.Task[None] | None = None

    @classmethod
    async def open(cls, job: OpenJob, offload: Offload) -> tuple[Self, Result]:
        browsing = cls(job, offload)
        try:
            with explained("Raise --timeout."):
                return browsing, await browsing._start()
        except BaseException as error:
            await browsing._held.aclose()
            stopped = AgetError(Reason.INTERRUPTED, "The run was interrupted.")
            browsing._audit.finish(explain_failure(error) if isinstance(error, Exception) else stopped)
            raise

    @property
    def is_alive(self) -> bool:
        browser = self._tab.page.context.browser
        return not self._tab.page.is_closed() and bool(browser and browser.is_connected())

    def describe(self) -> Json:
        # The user may have taken their tab elsewhere.
        url = self._viewer.url if self._is_at_home else self._audit.shown(self._audit.final_url or "")
        about = {"url": url, "sessions": list(self._job.session), "sensitive": self._audit.sensitive}
        return about | {"run_id": self._audit.run_id, "steps": len(self._done)}

    async def do(self, action: str, job: BrowseJob) -> Result:
        if not self.is_alive:
            raise AgetError(Reason.BROWSER_FAILED, "The browser or its tab has closed.", "Open it again.")
        # What the page tried by itself since the last step was stopped, and is no fault of this one.
        earlier, self._tab.watch.visit.refusal = self._tab.watch.visit.refusal, None
        if action not in ("back", "goto"):
            self._require_home()
        self._audit.warnings = [f"Since the last step: {_with_flag(earlier)}"] if earlier else []
        with explained(_WHEN_LATE):
            async with self._watching():
                if isinstance(job, TimedJob | ScreenshotJob):
                    result = await self._act(action, job)
                else:
                    assert isinstance(job, LookJob | ReadPageJob)
                    result = await self._observe(job)
        return self._completed(result)

    async def close(self, job: CloseJob | None = None) -> Result:
        """If the plan cannot be written, the browser stays open."""
        path, warnings = job and job.save_plan, self._tab.sending.take_warnings()
        if path:
            try:
                warnings += steps.save_plan(path, self._done, self._audit.redaction)
            except OSError as error:
                raise io_error(error) from None
        with contextlib.suppress(Error):
            await self._held.aclose()
        self._audit.warnings = []
        record = self._audit.finish(None).data
        data = {key: record[key] for key in ("run_id", "sensitive", "actions")}
        text = "Detached from the tab." if self._job.is_current_tab else "Closed."
        if not path:
            return Result(data, text, warnings=warnings)
        replay = self._replay_step(str(path))
        data |= {"plan": str(path.absolute()), "replay_command": replay.argv()}
        return Result(data, text, warnings=warnings, steps=[replay])

    async def _free_earlier_pages(self) -> None:
        """Left to itself, Chrome holds them for hundreds of steps. The reply does not wait for this."""
        with contextlib.suppress(Error):
            await self._tab.page.request_gc()

    async def _start(self) -> Result:
        job = self._job
        if job.cdp_port:
            attached = current_tab.attached(job.cdp_port, job.timeout, self._audit.warnings)
            page = await self._held.enter_async_context(attached)
            self._tab = await self._held.enter_async_context(tabs.borrowed(page, job))
        else:
            self._tab = await self._held.enter_async_context(tabs.new_tab(job, self._replay))
        self._executor = Executor(self._tab, job, self._plan, self._audit)
        self._viewer = OverviewReplies(self._tab.page, self._executor.targets, self._audit)
        self._audit.warnings += self._replay.warnings(job.source) if job.session else []
        async with self._watching(), asyncio.timeout(job.timeout):
            await self._load()
            overview = await self._settled_sight()
            result = self._viewer.look(overview, LookJob(), job.max_tokens)
            if obstacle := await self._obstacle(overview, job.source):
                raise obstacle
        self._executor.note_address()
        result.data |= {"run_id": self._audit.run_id, "sensitive": self._audit.sensitive}
        return self._completed(result)

    async def _load(self) -> None:
        try:
            await self._executor.begin()
        except AgetError as error:
            if error.code is not Code.HTTP:
                raise
            await self._tab.page.wait_for_load_state("domcontentloaded")
            if cause := await self._obstacle(await self._viewer.see(), self._job.source):
                raise AgetError(
                    Code.HTTP, f"{error.message} {cause.message}", cause.step or cause.retry
                ) from None
            raise

    @contextlib.asynccontextmanager
    async def _watching(self) -> AsyncIterator[None]:
        """Between steps the user's tab is their own: its links, dialogs and downloads work."""
        if not self._job.is_current_tab:
            yield
            return
        async with tabs.under(self._tab.watch):
            yield

    async def _act(self, name: str, job: TimedJob | ScreenshotJob) -> Result:
        written = steps.as_action(name, job, len(self._plan.actions))
        steps.check_consent(written, self._job)
        action = self._audit.extend(written)
        self._audit.save()
        try:
            with self._audit.recording(action), explained(_WHEN_LATE):
                await self._tab.watch.over(self._executor.step(action))
                overview = None if isinstance(job, ScreenshotJob) else await self._settled_sight()
            self._done.append(written)
        except AgetError as error:
            if _lacks_consent(error):
                error.retry = steps.only_at_open("--allow-submit")
            if error.code is Code.NAVIGATION_BLOCKED:
                # A move to about:blank cannot be stopped, and must not land during the next step.
                with contextlib.suppress(TimeoutError):
                    await asyncio.wait_for(self._tab.watch.arrival(), LANDING_SECONDS)
            await self._tab.watch.popups_gone()
            raise
        finally:
            self._tab.watch.visit.refusal = None
            if self._is_at_home:
                self._executor.note_address()
            self._audit.save()
        if isinstance(job, ScreenshotJob):
            if job.output:
                files.check_not_input(job.output, inputs.local_files([self._job.source, self._tab.page.url]))
            return page_text.picture(self._audit.last_file, job.output)
        assert overview
        return await self._judged(overview, job, asked_for=action.url)

    async def _observe(self, job: LookJob | ReadPageJob) -> Result:
        async with asyncio.timeout(self._job.timeout):
            await self._tab.watch.arrival()
            if isinstance(job, LookJob):
                overview = await self._viewer.see()
                self._require_home()
                return await self._judged(overview, job)
            result = await page_text.read(self._tab, job, self._job, self._audit, self._offload)
        self._require_home()
        self._done.append({"type": "extract", "content_format": job.content.content_format})
        return result

    async def _settled_sight(self) -> Overview:
        async def settle() -> None:
            self._audit.warnings += await self._executor.settle(min(self._job.timeout / 2, SETTLING_SECONDS))

        async with asyncio.timeout(self._job.timeout):
            await self._tab.watch.over(settle())
            overview = await self._viewer.see()
        self._require_home()
        return overview

    async def _judged(self, overview: Overview, job: LookJob | TimedJob, asked_for: str = "") -> Result:
        """The reply, which fails if the page has become a login form or a bot check."""
        last, budget = self._viewer.last, job.max_tokens or self._job.max_tokens
        is_new = not last or (last.document, last.url) != (overview.document, overview.url)
        if isinstance(job, LookJob):
            result = self._viewer.look(overview, job, budget)
        else:
            result = self._viewer.changes(overview, budget, self._tab.sending.has_posted)
        if is_new and overview.status >= 400:
            self._audit.warnings.append(f"The server answered with HTTP {overview.status}.")
        if is_new or isinstance(job, LookJob):
            async with asyncio.timeout(self._job.timeout):
                obstacle = await self._obstacle(
                    overview, urls.resolve(overview.url, asked_for) if asked_for else ""
                )
            if obstacle:
                result.ok, result.error = False, obstacle.to_json()
        if last and last.document != overview.document and not self._job.is_current_tab:
            self._collecting = asyncio.create_task(self._free_earlier_pages())
        return result

    async def _obstacle(self, overview: Overview, asked_for: str | None) -> AgetError | None:
        """One that was asked for, or that the user can pass in their own tab, is only warned of."""
        if len(overview.lines) > MAX_OBSTACLE_LINES:
            return None
        dom = await read_dom(self._tab.page, BackendOptions())
        doubt = await self._offload(page_text.obstacle_in, dom.html)
        is_harmless = self._job.is_current_tab or self._job.is_local
        if doubt == Doubt.BOT_CHECK:
            if not is_harmless:
                return bot_check()
            self._audit.warnings.append("The page is a bot check, which only the user may pass.")
        elif doubt == Doubt.LOGIN_FORM:
            if not is_harmless and not (asked_for and asked_for_login(asked_for, overview.url)):
                return login_required(self._job.source, self._replay.sessions)
            self._audit.warnings.append("The page is a login form, which only the user may fill.")
        return None

    @property
    def _is_at_home(self) -> bool:
        return not self._tab.watch.leaves(self._tab.page.url)

    def _require_home(self) -> None:
        if not self._is_at_home:
            message = "The tab no longer shows a page of the origin that was opened."
            raise AgetError(Code.NAVIGATION_BLOCKED, message, "Use back or goto, or close the browser.")

    def _completed(self, result: Result) -> Result:
        result.data = {"url": self._viewer.url} | result.data
        self._audit.warnings += self._tab.sending.take_warnings()
        result.warnings = list(dict.fromkeys([*self._audit.warnings, *result.warnings]))
        return result

    def _replay_step(self, path: str) -> NextStep:
        job = self._job
        source = (
            "raw:…" if urls.is_raw(job.source) else self._audit.shown(urls.without_credentials(job.source))
        )
        options = {
            "actions": path,
            "cdp_port": job.cdp_port,
            "session": list(job.session),
            "allow_actions": True,
            "allow_private_content": job.allow_private_content,
            "allow_submit": self._executor.submitting.was_used,
            "allow_sensitive_input": any(step.get("sensitive") for step in self._done),
            "capture_screenshot": any(step.get("screenshot") for step in self._done),
        }
        return NextStep("To replay it", "interact", [source], options)


def _lacks_consent(error: AgetError) -> bool:
    return "--allow-submit" in (error.retry or "")


def _with_flag(error: AgetError) -> str:
    return f"{error.message} It needs --allow-submit." if _lacks_consent(error) else error.message
