"""One Chrome for run after run. Each run gets a context of its own, which keeps nothing on disk."""

import contextlib
from typing import Any, ClassVar, cast

from playwright.async_api import Browser, BrowserContext, CDPSession, Error, Playwright, async_playwright
from scrapy_playwright.provider import PlaywrightBrowserProvider

from aget.browser import local_network


class KeptChrome(PlaywrightBrowserProvider):  # type: ignore[misc]
    """A provider for scrapy-playwright's setting. It suits one run at a time: a guard sees every tab."""

    _driver: ClassVar[Playwright]
    _browser: ClassVar[Browser | None] = None
    _options: ClassVar[dict[str, Any]] = {}

    @classmethod
    async def warm_up(cls) -> None:
        options = local_network.launch_options()
        cls._driver = await async_playwright().start()
        cls._browser, cls._options = await cls._driver.chromium.launch(**options), options
        await (await cls._browser.new_page()).close()

    @classmethod
    def is_lost(cls) -> bool:
        return cls._browser is not None and not cls._browser.is_connected()

    async def start(self) -> None:
        """The driver starts only if the run needs a Chrome of its own."""

    async def launch_browser(self) -> Browser:
        if self._browser and self._browser.is_connected() and self.config.launch_options == self._options:
            return cast(Browser, _Loan(self._browser))
        if not self.playwright:
            await super().start()
        return cast(Browser, await super().launch_browser())


class _Loan:
    """What `OwnBrowser` uses of a browser. Closing it undoes only what the run has made."""

    def __init__(self, browser: Browser) -> None:
        self._browser, self.version = browser, browser.version
        self._sessions: list[CDPSession] = []

    def is_connected(self) -> bool:
        return self._browser.is_connected()

    async def new_context(self, **options: Any) -> BrowserContext:
        return await self._browser.new_context(**options)

    async def new_browser_cdp_session(self) -> CDPSession:
        self._sessions.append(await self._browser.new_browser_cdp_session())
        return self._sessions[-1]

    async def close(self) -> None:
        try:
            for context in self._browser.contexts:
                await context.close()
            for session in self._sessions:
                await session.detach()
        except BaseException:
            # Nothing of this run may meet the next.
            with contextlib.suppress(Error):
                await self._browser.close()
            raise
