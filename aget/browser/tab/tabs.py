"""The tabs of a session, and which one is current."""

import contextlib
from dataclasses import dataclass
from typing import Any

from playwright.async_api import Error, Page

from aget import urls
from aget.browser.settle import Traffic
from aget.browser.tab.navigation_guard import NavigationGuard
from aget.browser.tab.redaction import Redaction
from aget.browser.tab.submit_guard import SubmitGuard
from aget.browser.tab.targets import Targets

MAX_URL_CHARS = 200


@dataclass
class Tab:
    page: Page
    targets: Targets
    navigation: NavigationGuard
    submits: SubmitGuard
    traffic: Traffic
    number: int = 0
    has_crashed: bool = False

    @property
    def is_open(self) -> bool:
        return not (self.has_crashed or self.page.is_closed())


class Tabs:
    """Tabs count from 1 in the order of their opening, and no number is used twice."""

    def __init__(self) -> None:
        self._by_use: list[Tab] = []  # The current one is last.
        self.count = 0

    @property
    def current(self) -> Tab:
        return self._by_use[-1]

    @property
    def open(self) -> list[Tab]:
        return sorted((tab for tab in self._by_use if tab.is_open), key=lambda tab: tab.number)

    def add(self, tab: Tab) -> None:
        """Unless it is the first, it stays behind until it is chosen."""
        tab.number = self.count = self.count + 1
        tab.page.on("crash", lambda _: setattr(tab, "has_crashed", True))
        self._by_use.insert(0, tab)

    async def choose(self, tab: Tab) -> None:
        tab.targets.count_on_from(self.current.targets)
        self._by_use = [each for each in self._by_use if each is not tab and each.is_open] + [tab]
        # Chrome draws a tab behind another only once a second.
        with contextlib.suppress(Error):
            await tab.page.bring_to_front()

    async def leave_closed(self) -> None:
        """If the current tab has closed or crashed, the one that was used before it returns."""
        if not self.current.is_open and self.open:
            await self.choose([tab for tab in self._by_use if tab.is_open][-1])

    def describe(self, redaction: Redaction) -> str:
        return "\n".join(
            f"{tab.number} {redaction.shown_url(urls.without_credentials(tab.page.url))[:MAX_URL_CHARS]}"
            + " (current)" * (tab is self.current)
            for tab in self.open
        )

    def may_send(self, event: Any) -> bool:
        """Chrome does not tell which tab a request is from, so it is held to the forms of all."""
        return self.current.submits.allows(event, [tab.submits for tab in self.open])
