"""Renders the documents that Scrapy has fetched, in one browser that scrapy-playwright keeps."""

import asyncio
import contextlib
import logging
import time
from dataclasses import dataclass, replace

from playwright.async_api import Error, Page
from playwright.async_api import TimeoutError as PlaywrightTimeout
from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse, Response
from scrapy_playwright.handler import ScrapyPlaywrightDownloadHandler

from aget import urls
from aget.browser import chrome, errors
from aget.browser.dom import read_dom
from aget.browser.guard import Guard, Visit, tab_id
from aget.browser.settle import Traffic, settle
from aget.browser.state import ContextState, context_options
from aget.runtime.run import Run

# A new tab costs more than most pages do, and an old one holds on to memory.
PAGES_PER_TAB = 25
# Kept back from the page's time, to read what has arrived.
READING_SHARE, MAX_READING_SECONDS = 0.2, 3.0
# A stalled advert or image can hold back the load event for good.
LOAD_PATIENCE = 5.0
CLOSING_SECONDS = 10
REFUSAL_POLL_SECONDS = 0.25


@dataclass
class RenderTab:
    page: Page
    id: str
    traffic: Traffic
    state: ContextState
    uses: int = 0
    has_crashed: bool = False


class Renderer(ScrapyPlaywrightDownloadHandler):  # type: ignore[misc]
    """Takes browser, context and page from its base, but none of its routing, which sees too little."""

    def __init__(self, crawler: Crawler, run: Run) -> None:
        logging.getLogger("scrapy-playwright").setLevel(logging.WARNING)
        super().__init__(crawler)
        self.config.launch_options = chrome.launch_options() | self.config.launch_options
        self._run, self._options = run, run.job.page
        backend = self._options.content.backend
        self._guard = Guard(run.replay, self._options.capture_screenshot or backend.wait_for_images)
        self._context_options = context_options(run.replay) | {
            "user_agent": self._options.user_agent,
            "locale": backend.locale,
            "timezone_id": backend.timezone_id,
        }
        self._idle: list[RenderTab] = []
        self._state: ContextState | None = None
        self._opening = asyncio.Lock()
        self._guarded: object = None
        self._started = asyncio.create_task(self._start())

    async def _start(self) -> None:
        await self._launch()
        await self._maybe_launch_browser()

    async def ready(self) -> None:
        """One page's timeout must not cancel the launch that others wait for."""
        try:
            await asyncio.shield(self._started)
        except Error as error:
            raise errors.explain(error) from None

    async def render(
        self, request: Request, visit: Visit, url: str, seconds: float, is_local: bool
    ) -> Response:
        deadline = time.monotonic() + seconds - min(seconds * READING_SHARE, MAX_READING_SECONDS)
        rendering = request.replace(url=url, meta=request.meta | {"playwright": True, "is_local": is_local})
        rendering.meta.update(visit=visit, deadline=deadline, playwright_context_kwargs=self._context_options)
        try:
            response: Response = await self.download_request(rendering)
        except Error as error:
            raise errors.explain(error) from None
        request.meta.update(
            (key, rendering.meta[key]) for key in ("screenshot", "warnings", "left_first_page")
        )
        return response

    async def _download_request_with_retry(self, request: Request, spider: Spider) -> Response:
        """One attempt. The base makes another if the browser dies."""
        tab = await self._take_tab(request, spider)
        visit = self._guard.visits[tab.id] = replace(request.meta["visit"])
        reading = asyncio.ensure_future(self._visit(tab, request, visit))
        try:
            # A refused navigation can leave the page waiting for a load that never comes.
            while not reading.done() and not visit.refusal:
                await asyncio.wait([reading], timeout=REFUSAL_POLL_SECONDS)
            if visit.refusal:
                raise visit.refusal
            response = reading.result()
        except BaseException:
            reading.cancel()
            await self._close_tab(tab)
            await asyncio.gather(reading, return_exceptions=True)
            raise
        if tab.uses < PAGES_PER_TAB and not request.meta["warnings"]:
            self._idle.append(tab)
        else:
            await self._close_tab(tab)
        return response

    async def _visit(self, tab: RenderTab, request: Request, visit: Visit) -> Response:
        page, options, deadline = tab.page, self._options.content, request.meta["deadline"]
        tab.uses += 1
        tab.traffic.open.clear()
        await tab.state.push_cookies()
        if request.meta["is_local"]:
            await tab.state.allow_local_network(request.url)
        warnings = await self._navigate(page, request.url, deadline)
        warnings += await settle(page, tab.traffic, options, deadline)
        dom = await read_dom(page, options.backend)
        if dom.url.startswith("chrome-error:"):
            raise Error("net::ERR_FAILED")
        screenshot = await page.screenshot(full_page=True) if self._options.capture_screenshot else None
        await tab.state.pull_cookies()
        request.meta.update(
            screenshot=screenshot, warnings=warnings + dom.warnings, left_first_page=visit.hops > 0
        )
        final_url = dom.url if urls.is_http(dom.url) else request.url
        body = dom.html.encode(errors="replace")
        return HtmlResponse(
            final_url, status=dom.status or 200, body=body, encoding="utf-8", flags=["playwright"]
        )

    async def _navigate(self, page: Page, url: str, deadline: float) -> list[str]:
        backend = self._options.content.backend
        seconds = min(deadline - time.monotonic(), (backend.page_timeout or float("inf")) / 1000)
        is_asked = "wait_until" in backend.given or backend.page_timeout
        await page.goto(url, wait_until="commit", timeout=max(1, seconds * 1000))
        try:
            patience = seconds if is_asked else min(seconds, LOAD_PATIENCE)
            await page.wait_for_load_state(backend.wait_until, timeout=max(1, patience * 1000))
        except PlaywrightTimeout:
            if backend.page_timeout:
                raise
            return [f"The page never reached {backend.wait_until}."] if is_asked else []
        return []

    async def _take_tab(self, request: Request, spider: Spider) -> RenderTab:
        while self._idle:
            tab = self._idle.pop()
            # Going to another fragment of the open document would load nothing.
            is_same = urls.without_fragment(tab.page.url) == urls.without_fragment(request.url)
            if not (tab.page.is_closed() or tab.has_crashed or is_same):
                return tab
            await self._close_tab(tab)
        async with self._opening:
            await self._maybe_launch_browser()
            if self._guarded is not self.browser:
                await self._guard.attach(self.browser)
                self._guarded = self.browser
            page: Page = await self._create_page(request, spider)
            if self._state is None or self._state.context is not page.context:
                state = ContextState(page.context, self._run.replay)
                await state.prepare()
                self._state = state
        page.on("popup", _close_popup)
        tab = RenderTab(page, await tab_id(page), Traffic(page), self._state)
        page.on("crash", lambda _: self._crashed(tab))
        return tab

    def _crashed(self, tab: RenderTab) -> None:
        """Playwright fails the calls that are under way, but a later one can wait out its time."""
        tab.has_crashed = True
        if visit := self._guard.visits.get(tab.id):
            visit.refusal = errors.explain(Error("crashed"))

    async def _close_tab(self, tab: RenderTab) -> None:
        with contextlib.suppress(Error, TimeoutError):
            await asyncio.wait_for(tab.page.close(), CLOSING_SECONDS)
        self._guard.visits.pop(tab.id, None)

    async def close(self) -> None:
        with contextlib.suppress(Error):
            await self._started
        await super().close()


async def _close_popup(popup: Page) -> None:
    with contextlib.suppress(Error):
        await popup.close()
