"""Waits until a page's content has stopped arriving."""

import asyncio
import time
from typing import Any

from playwright.async_api import Error, Page, Request
from playwright.async_api import TimeoutError as PlaywrightTimeout

from aget.browser import scripts
from aget.errors import AgetError, Code
from aget.jobs.backend import BackendOptions
from aget.jobs.content import ContentOptions
from aget.jobs.css import css

# An empty page gets this long, since it may be waiting for something that aget cannot observe.
EMPTY_PATIENCE = 5.0
# Once there is content, requests that bring nothing new for this long are polls or beacons.
NETWORK_PATIENCE = 4.0
MAX_SECONDS_WITH_CONTENT = 20.0
OBSERVING_SECONDS = 0.5
POLL_SECONDS = 0.05
# A list that reuses its rows holds only those in view, so by default it is scrolled further.
MAX_STEPS_IN_RECYCLED_LIST = 100

_BRING_CONTENT = ("document", "script", "xhr", "fetch", "stylesheet")
_IMAGES_LOADED = "() => [...document.images].every((image) => (image.loading = 'eager', image.complete))"


class Traffic:
    """A page's requests that could bring content. Make it before navigating."""

    def __init__(self, page: Page) -> None:
        self.open: set[Request] = set()
        self.events = 0
        page.on("request", self._started)
        page.on("requestfinished", self._ended)
        page.on("requestfailed", self._ended)

    def _started(self, request: Request) -> None:
        if request.resource_type in _BRING_CONTENT:
            self.open.add(request)
            self.events += 1

    def _ended(self, request: Request) -> None:
        if request in self.open:
            self.open.remove(request)
            self.events += 1


def asks_to_wait(options: ContentOptions) -> bool:
    """Whether the user asked for more than the usual wait."""
    return bool(
        options.wait_for_selector or options.backend.scan_full_page or options.backend.wait_for_images
    )


async def settle(page: Page, traffic: Traffic, options: ContentOptions, deadline: float) -> list[str]:
    """Returns warnings. The deadline is on `time.monotonic`; only an unmet selector is an error."""
    backend = options.backend
    if options.wait_for_selector:
        limit = min(ms_until(deadline), backend.wait_for_timeout or float("inf"))
        try:
            await page.wait_for_selector(
                f"css={css(options.wait_for_selector)}", state="attached", timeout=limit
            )
        except PlaywrightTimeout:
            message = "Nothing matched --wait-for-selector in time."
            raise AgetError(Code.TIMEOUT, message, "Check the selector, or try a larger --timeout.") from None
    warnings = await until_quiet(page, traffic, backend.delay_before_return_html, deadline)
    if backend.scan_full_page:
        warnings += await _scan(page, traffic, backend, deadline)
    if backend.wait_for_images:
        try:
            await page.wait_for_function(_IMAGES_LOADED, timeout=ms_until(deadline))
        except PlaywrightTimeout:
            warnings.append("Some images had not loaded when the time ran out.")
    return warnings


async def _scan(page: Page, traffic: Traffic, backend: BackendOptions, deadline: float) -> list[str]:
    script = scripts.with_helper("scan", "serialize")
    steps, most = 0, backend.max_scroll_steps
    while True:
        has_time = time.monotonic() + backend.scroll_delay < deadline
        scrolls = has_time and steps < most
        given = {"flatten": backend.flatten_shadow_dom, "isFirst": not steps, "scrolls": scrolls}
        seen = await page.evaluate(script, given)
        if not (scrolls and seen["hasMore"]):
            break
        if seen["recycles"] and "max_scroll_steps" not in backend.given:
            most = MAX_STEPS_IN_RECYCLED_LIST
        steps += 1
        await until_quiet(page, traffic, backend.scroll_delay, deadline)
    if not (seen["hasMore"] and seen["recycles"]):
        return []
    limit = "--backend-option aget.max_scroll_steps" if has_time else "--timeout"
    return [f"The scan stopped before the end of a list, so rows are missing. Raise {limit}."]


def ms_until(deadline: float) -> float:
    return max(1, (deadline - time.monotonic()) * 1000)  # To Playwright, 0 means no limit.


async def until_quiet(page: Page, traffic: Traffic, quiet: float, deadline: float) -> list[str]:
    last_new = last_request = last_empty = time.monotonic()
    while time.monotonic() < deadline and time.monotonic() - last_empty < MAX_SECONDS_WITH_CONTENT + quiet:
        events = traffic.events
        seen = await _observe(page, quiet, min(quiet + OBSERVING_SECONDS, deadline - time.monotonic()))
        now = time.monotonic()
        is_idle = not traffic.open and traffic.events == events
        last_new = now if seen["isNew"] else last_new
        last_request = last_request if is_idle else now
        if seen["isEmpty"]:
            last_empty = now
            if seen["isQuiet"] and now - max(last_new, last_request) > EMPTY_PATIENCE:
                return ["The page still looked empty after its scripts had run."]
        elif seen["isQuiet"] and is_idle:
            return []
        elif now - last_new > NETWORK_PATIENCE + quiet:
            return (
                ["A request of the page was still open, so content may be missing."] if traffic.open else []
            )
    return ["The page had not settled when the time ran out, so content may be missing."]


async def _observe(page: Page, quiet: float, limit: float) -> Any:
    given = {"quiet": max(quiet, 0.02) * 1000, "limit": limit * 1000}
    try:
        return await page.evaluate(scripts.read("quiet"), given)
    except Error as error:
        if "context was destroyed" not in error.message and "navigat" not in error.message:
            raise
        await asyncio.sleep(0.02)
        return {"isQuiet": False, "isNew": True, "isEmpty": True}
