"""Going to another page, and waiting."""

import asyncio
from typing import Literal

from playwright.async_api import Error

from aget import urls
from aget.browser.errors import is_download
from aget.browser.tab.perform import Attempt, PageEffect, kind
from aget.browser.tab.refusals import leaves_origin, not_supported, too_slow

_LOAD_STATES: dict[str, Literal["domcontentloaded", "load", "networkidle"]] = {
    "dom_content_loaded": "domcontentloaded",
    "load": "load",
    "network_idle": "networkidle",
}


@kind("back", PageEffect.NAVIGATES)
async def back(attempt: Attempt) -> None:
    earlier = await attempt.tab.navigation.earlier_url()
    if earlier in (None, "about:blank"):
        raise not_supported("There is no earlier page.", "Use goto.")
    if attempt.tab.navigation.leaves(earlier):
        raise leaves_origin()
    await attempt.tab.page.go_back(wait_until="commit", timeout=0)


@kind("goto", PageEffect.NAVIGATES)
async def goto(attempt: Attempt) -> None:
    page, navigation = attempt.tab.page, attempt.tab.navigation
    url = urls.resolve(
        navigation.home if navigation.leaves(page.url) else page.url, attempt.action.get("url")
    )
    if not url or not (urls.is_http(url) or urls.is_file(url)) or navigation.leaves(url):
        raise leaves_origin(url or "")
    try:
        await page.goto(urls.without_credentials(url), wait_until="commit", timeout=0)
    except Error as error:
        if not (navigation.takes_downloads and is_download(error)):
            raise


@kind("wait", PageEffect.WAITS)
async def wait(attempt: Attempt) -> None:
    tab, action = attempt.tab, attempt.action
    if action.get("gone"):
        while element := await tab.targets.look_up(action):
            await tab.targets.note_durable_target(element, action)
            await element.dispose()
            await attempt.pause_or(too_slow("The target did not go in time."))
    elif action.get("load_state") == "settled":
        tab.warnings += await tab.settle(attempt.ms_left / 1000)
    elif state := action.get("load_state"):
        await tab.page.wait_for_load_state(_LOAD_STATES[state], timeout=attempt.ms_left)
    elif duration_ms := action.get("duration_ms"):
        # A pause fails only if its own timeout_ms is shorter than it.
        await asyncio.sleep(min(duration_ms, limit := action.get("timeout_ms", duration_ms)) / 1000)
        if limit < duration_ms:
            raise TimeoutError
    else:
        await attempt.element_if_named()
