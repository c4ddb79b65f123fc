"""Asks the browser which elements listen to the pointer, which a page's own scripts cannot find out."""

import contextlib
import json
import secrets
from typing import Any

from playwright.async_api import CDPSession, Error, JSHandle, Page

from aget.browser import scripts


class Listeners:
    """DevTools and Playwright share no handles, so the elements pass between them in an event."""

    def __init__(self, page: Page) -> None:
        self._page = page
        self._session: CDPSession | None = None
        self._channel = secrets.token_hex(8)

    async def report_to(self, controls: JSHandle) -> None:
        session = self._session = self._session or await self._page.context.new_cdp_session(self._page)
        await controls.evaluate("(page, channel) => page.expectListeners(channel)", self._channel)
        script = f"({scripts.read('listeners')})({json.dumps(self._channel)})"
        for context in await _contexts(session) if len(self._page.frames) > 1 else [{}]:
            with contextlib.suppress(Error):  # The frame has gone.
                given = {"expression": script, "includeCommandLineAPI": True, "silent": True}
                await session.send("Runtime.evaluate", given | context)


async def _contexts(session: CDPSession) -> list[dict[str, int]]:
    """Each frame must be asked by itself, since it is told only of the listeners that its scripts added."""
    found = []

    def note(event: dict[str, Any]) -> None:
        if event["context"].get("auxData", {}).get("isDefault"):
            found.append({"contextId": event["context"]["id"]})

    session.on("Runtime.executionContextCreated", note)
    try:
        await session.send("Runtime.enable")
        await session.send("Runtime.disable")
    finally:
        session.remove_listener("Runtime.executionContextCreated", note)
    return found
