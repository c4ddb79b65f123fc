"""Gives a plan its tab: the user's own, or one in a browser that lasts for the run."""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from dataclasses import dataclass

from playwright.async_api import Error, Page, Request
from playwright.async_api import TimeoutError as PlaywrightTimeout
from w3lib.encoding import html_to_unicode

from aget import urls
from aget.browser import current_tab
from aget.browser.guard import RAW_URL, Visit
from aget.browser.own_browser import OwnBrowser
from aget.browser.settle import Traffic
from aget.browser.tab.elements import SubmitConsent
from aget.browser.tab.job import InteractJob
from aget.browser.tab.navigation_guard import NavigationGuard
from aget.browser.tab.submit_guard import SubmitGuard, UsersTabSubmitGuard
from aget.errors import AgetError, Code, Reason
from aget.jobs import inputs
from aget.jobs.acting import ActingJob
from aget.network.reach import addresses_of
from aget.sessions.grants import reach_for
from aget.sessions.replay import Replay

# A stalled advert or image can hold back the load event for good.
LOAD_PATIENCE_MS = 5000
ANSWER_SECONDS = 10


class TabTraffic(Traffic):
    def _started(self, request: Request) -> None:
        # A shared worker's script is never reported as finished. A worker's has no referrer field.
        if request.resource_type != "script" or "referer" in request.headers:
            super()._started(request)


@dataclass
class ActionTab:
    page: Page
    watch: NavigationGuard
    traffic: Traffic
    sending: SubmitGuard


@contextlib.asynccontextmanager
async def users_tab(port: int, job: ActingJob, warnings: list[str]) -> AsyncIterator[ActionTab]:
    async with current_tab.attached(port, job.timeout, warnings) as page, watched(page, job) as tab:
        yield tab


@contextlib.asynccontextmanager
async def watched(page: Page, job: ActingJob) -> AsyncIterator[ActionTab]:
    async with borrowed(page, job) as tab, under(tab.watch):
        yield tab


@contextlib.asynccontextmanager
async def borrowed(page: Page, job: ActingJob) -> AsyncIterator[ActionTab]:
    """A page that is open already, and that outlives the run."""
    watch = NavigationGuard(page, Visit(page.url))
    watch.settle_origin()
    sending = UsersTabSubmitGuard(page, watch.visit, _consent(job))
    try:
        yield ActionTab(page, watch, TabTraffic(page), sending)
    finally:
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(sending.release(), ANSWER_SECONDS)


@contextlib.asynccontextmanager
async def under(watch: NavigationGuard) -> AsyncIterator[None]:
    try:
        await asyncio.wait_for(watch.start(), ANSWER_SECONDS)
        yield
    finally:
        with contextlib.suppress(Error, TimeoutError):
            await asyncio.wait_for(watch.stop(), ANSWER_SECONDS)


@contextlib.asynccontextmanager
async def new_tab(job: ActingJob, replay: Replay) -> AsyncIterator[ActionTab]:
    """A blank tab, ready for `load`."""
    visit = _visit(job)
    reach, start_url = reach_for(job.refuse_local, job.local_sessions), visit.start_url
    addresses = [] if job.is_local else await asyncio.to_thread(addresses_of, start_url)
    if not job.is_local:
        reach.check_each(start_url, start_url, addresses)
    is_local = urls.is_local(start_url) or (bool(addresses) and all(map(urls.is_local_address, addresses)))
    visit.is_local = urls.is_file(start_url) or (is_local and reach.admits(start_url, start_url))
    own = OwnBrowser(replay, reach, load_media=True, is_open=visit.is_local)
    try:
        page = await own.new_page()
        watch = NavigationGuard(page, visit)
        await watch.start(own_browser=own.browser)
        own.guard.visits[watch.tab_id] = visit
        own.guard.check_documents(page, watch.tab_id)
        sending = SubmitGuard(page, visit, _consent(job))
        own.guard.may_send = sending.allows
        await sending.listen()
        yield ActionTab(page, watch, TabTraffic(page), sending)
    finally:
        await own.close()


async def load(tab: ActionTab, seconds: float) -> None:
    url = urls.without_credentials(tab.watch.visit.start_url)
    response = await tab.page.goto(url, wait_until="commit", timeout=seconds * 1000)
    tab.watch.settle_origin()
    if response and response.status >= 400:
        message = f"The server answered with HTTP {response.status}."
        raise AgetError(Code.HTTP, message, "Check the address, and whether it needs --session.")
    await tab.page.wait_for_load_state("domcontentloaded", timeout=seconds * 1000)
    with contextlib.suppress(PlaywrightTimeout):
        await tab.page.wait_for_load_state("load", timeout=min(LOAD_PATIENCE_MS, seconds * 1000))


def _consent(job: ActingJob) -> SubmitConsent:
    return SubmitConsent(any_form=job.allow_submit, searches=not isinstance(job, InteractJob))


def _visit(job: ActingJob) -> Visit:
    if not job.is_local:
        return Visit(job.source)
    if urls.is_raw(job.source):
        markup = job.source[len("raw:") :].removeprefix("//")
    else:
        try:
            markup = html_to_unicode(None, inputs.read_bytes(inputs.local_path(job.source)))[1]
        except OSError as error:
            message = f"The file cannot be read: {error.strerror}."
            raise AgetError(Reason.FILE_UNREADABLE, message, "Check the path.") from None
    headers = [("Content-Type", "text/html; charset=utf-8")]
    return Visit(
        inputs.base_url(job.source) or RAW_URL, fetched=(200, headers, markup.encode(errors="replace"))
    )
