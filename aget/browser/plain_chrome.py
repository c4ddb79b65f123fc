"""Launches Chrome without Scrapy."""

import asyncio
from typing import Any, ClassVar

from playwright.async_api import Browser, Playwright, async_playwright


class PlainChrome:
    """The provider for a tab, which has no settings. Loading Scrapy for it would take half a second."""

    _driver: Playwright | None = None
    _early: ClassVar[list[asyncio.Task[Playwright]]] = []

    def __init__(self, launch_options: dict[str, Any]) -> None:
        self._launch_options = launch_options

    @classmethod
    def start_early(cls) -> None:
        """Playwright's driver is another process, which can start while this one loads its modules."""
        cls._early.append(asyncio.create_task(async_playwright().start()))

    async def start(self) -> None:
        self._driver = await (self._early.pop() if self._early else async_playwright().start())

    async def launch_browser(self) -> Browser:
        assert self._driver
        return await self._driver.chromium.launch(**self._launch_options)

    async def close(self) -> None:
        if self._driver:
            await self._driver.stop()
