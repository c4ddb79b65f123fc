"""One Chromium for the spiders, and one for the agents, that run inside a test process. Each run has contexts of its own."""

import asyncio
import os
from collections import defaultdict

from scrapy_playwright.provider import PlaywrightBrowserProvider

from support import patience

# Tests have other values for these, and Chromium reads none.
PER_TEST = ("AGET_HOME", "PYTEST_CURRENT_TEST", patience.VARIABLE)
MAX_IDLE = 2

_idle_by_loop = defaultdict(list)


def _idle():
    return _idle_by_loop[asyncio.get_running_loop()]


class SharedChromium(PlaywrightBrowserProvider):
    """A provider for scrapy-playwright's setting. It lends a browser that was launched just as this run asks."""

    async def start(self):
        """A driver is started with each browser."""

    async def launch_browser(self):
        variables = {name: value for name, value in os.environ.items() if name not in PER_TEST}
        wanted = (self.config.launch_options, variables)
        for loan in _idle():
            if loan.launched_with == wanted and loan.is_connected():
                _idle().remove(loan)
                return loan
        await (provider := PlaywrightBrowserProvider(self.config)).start()
        try:
            return Loan(provider, await provider.launch_browser(), wanted)
        except BaseException:
            await provider.close()
            raise


class Loan:
    """A browser whose `close` undoes what a run has made. One that cannot be cleaned is not lent again."""

    def __init__(self, provider, browser, launched_with):
        self._provider, self._browser, self.launched_with = provider, browser, launched_with
        self._sessions = []

    def __getattr__(self, name):
        return getattr(self._browser, name)

    async def new_browser_cdp_session(self):
        self._sessions.append(await self._browser.new_browser_cdp_session())
        return self._sessions[-1]

    async def close(self):
        try:
            for context in self._browser.contexts:
                await context.close()
            while self._sessions:
                await self._sessions.pop().detach()
        except BaseException:
            await self._provider.close()
            raise
        _idle().append(self)
        if len(_idle()) > MAX_IDLE:
            await _idle().pop(0)._provider.close()
