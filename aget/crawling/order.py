"""What lets a crawl with a fixed order go on without a page or a robots.txt that hangs."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Protocol, runtime_checkable

from aget import urls
from aget.items import Target

# How long a page or a robots.txt may hold others up before it loses its place in the order.
PATIENCE_SECONDS = 2.5
MAX_LATE_ROBOTS = 32


@runtime_checkable
class Ordered(Protocol):
    async def go_on(self, hangs: Callable[[Target], bool]) -> None:
        """A slot is idle: schedule what only late pages hold back."""


class RobotsWait:
    """Waits for each origin's robots.txt, but not for long."""

    def __init__(self, allow: Callable[[str], Awaitable[bool]]) -> None:
        self._allow = allow
        self._loading: dict[str, asyncio.Future[bool]] = {}
        self._late: set[asyncio.Future[bool]] = set()

    async def has_rules(self, url: str) -> bool:
        """Once one file is late the order is lost, and the next ones are not waited for."""
        if (origin := urls.origin(url)) not in self._loading:
            loading = self._loading[origin] = asyncio.ensure_future(self._allow(url))
            if not 0 < len(self._late) < MAX_LATE_ROBOTS:
                await asyncio.wait([loading], timeout=PATIENCE_SECONDS)
            if not loading.done():
                self._late.add(loading)
                loading.add_done_callback(self._late.discard)
        return self._loading[origin].done()

    async def next_arrival(self) -> None:
        if self._late:
            await asyncio.wait(self._late, return_when=asyncio.FIRST_COMPLETED)
