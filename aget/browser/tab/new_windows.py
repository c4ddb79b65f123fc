"""Which new windows may become tabs, in aget's own browser."""

import asyncio
import contextlib
import time
from collections.abc import Awaitable, Callable

from playwright.async_api import CDPSession, Error, Page

from aget.browser.guard import Visit, tab_id
from aget.browser.settle import POLL_SECONDS
from aget.browser.tab.refusals import how_to_admit
from aget.errors import AgetError, Code

MAX_TABS = 10
# Chrome announces a window and pauses its first request by different routes, so either may come first.
ANNOUNCING_SECONDS = 1.0
# Chrome does not say when an announced window has failed to open.
OPENING_SECONDS = 5.0


class WindowVisit(Visit):
    """It has an address of its own. What is refused in it fails the step in any tab."""

    _first: Visit

    def __init__(self, first: Visit) -> None:
        vars(self).update(vars(first), hops=0, fetched=None, _first=first)

    @property
    def refusal(self) -> AgetError | None:
        return self._first.refusal

    @refusal.setter
    def refusal(self, error: AgetError | None) -> None:
        self._first.refusal = error


class NewWindows:
    """Lets a window open that a tab has announced. It is guarded from its first request."""

    def __init__(
        self,
        first: Visit,
        count_tabs: Callable[[], int],
        visits: dict[str, Visit],
        session: CDPSession,
        guard: Callable[[Page, Visit], Awaitable[object]],
    ) -> None:
        self._count_tabs, self._visits, self._session, self._guard = count_tabs, visits, session, guard
        self._first = first
        self._announced: list[float] = []  # When the wait for each ends.
        self._opening: set[str] = set()

    def announce(self, url: str, leaves: Callable[[str], bool]) -> AgetError | None:
        """Gives the reason why the window may not open, if there is one."""
        if url not in ("", "about:blank") and leaves(url):
            message = "The page tried to open a window of another origin."
            return AgetError(Code.REQUIRES_CONFIRMATION, message, how_to_admit(url))
        if self._count_tabs() + len(self._opening) + self._awaited >= MAX_TABS:
            return AgetError(Code.LIMIT_EXCEEDED, f"{MAX_TABS} tabs are open.", "Go on in those, with goto.")
        self._announced.append(time.monotonic() + OPENING_SECONDS)
        return None

    @property
    def _awaited(self) -> int:
        self._announced = [until for until in self._announced if until > time.monotonic()]
        return len(self._announced)

    async def admits(self, window: str) -> bool:
        """Takes a window's id. Once it is admitted, `Guard` finds its visit."""
        deadline = time.monotonic() + ANNOUNCING_SECONDS
        while window not in self._visits:
            if self._awaited:
                del self._announced[0]
                self._visits[window] = WindowVisit(self._first)
                self._opening.add(window)
            elif self._first.refusal or time.monotonic() > deadline:
                return False
            else:
                await asyncio.sleep(POLL_SECONDS)
        return True

    async def adopt(self, page: Page) -> bool:
        """Whether the page became a tab."""
        with contextlib.suppress(Error):  # It has closed meanwhile.
            if await self.admits(window := await tab_id(page)):
                try:
                    await self._guard(page, self._visits[window])
                finally:
                    self._opening.discard(window)
                return True
        return False

    async def until_open(self) -> None:
        while self._awaited or self._opening:
            for window in list(self._opening):
                try:
                    await self._session.send("Target.getTargetInfo", {"targetId": window})
                except Error:  # Chrome closes a window that was only a download.
                    self._opening.discard(window)
            await asyncio.sleep(POLL_SECONDS)

    async def abandon(self) -> None:
        """Closes the windows that have no page yet, after their step has failed."""
        self._announced.clear()
        while self._opening:
            with contextlib.suppress(Error):
                await self._session.send("Target.closeTarget", {"targetId": self._opening.pop()})
