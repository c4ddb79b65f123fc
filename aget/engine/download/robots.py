"""robots.txt as RFC 9309 has it, fetched once a day for each origin."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from scrapy import Request
from scrapy.crawler import Crawler

from aget import urls
from aget.crawling.robots_check import RobotsCheck
from aget.engine.download.exceptions import explain
from aget.engine.download.fetch import Fetch
from aget.errors import AgetError, Reason

if TYPE_CHECKING:
    from protego import Protego

# The RFC asks crawlers to read at least 500 KiB.
MAX_ROBOTS_BYTES = 1024 * 1024
REFRESH_SECONDS = 86_400
# How long a file may hold up a crawl, and how many late files may be on their way without a wait.
PATIENCE_SECONDS, MAX_LATE_FILES = 2.5, 32
PRODUCT_TOKEN = "aget"
IGNORE_HINT = "If the site is yours to crawl, pass --ignore-robots."


@dataclass(frozen=True)
class Rules:
    """An origin's rules: parsed, absent (all is allowed) or unreachable (nothing is)."""

    parsed: "Protego | None" = None
    unreachable: AgetError | None = None

    def refusal(self, url: str) -> AgetError | None:
        if self.parsed and not self.parsed.can_fetch(url, PRODUCT_TOKEN):
            return AgetError(Reason.ROBOTS_DISALLOWED, "robots.txt disallows this page.", IGNORE_HINT)
        return self.unreachable

    @property
    def sitemaps(self) -> list[str]:
        return list(self.parsed.sitemaps) if self.parsed else []

    @property
    def crawl_delay(self) -> float:
        return float((self.parsed and self.parsed.crawl_delay(PRODUCT_TOKEN)) or 0)


class Robots(RobotsCheck):
    def __init__(self, crawler: Crawler, start_url: str) -> None:
        self._crawler = crawler
        self._start_url = start_url
        self._loading: dict[str, asyncio.Task[Rules]] = {}
        self._last_read: dict[str, Rules] = {}
        self._awaited: set[str] = set()
        self._late: dict[str, asyncio.Task[Rules]] = {}
        self.on_arrival: Callable[[], None] = lambda: None
        """Called when a late file comes."""

    async def rules(self, url: str) -> Rules:
        return await self._task(urls.origin(url))

    async def allow(self, url: str) -> bool:
        return (await self.rules(url)).refusal(url) is None

    async def wait_briefly(self, url: str) -> bool:
        """Once one file is late the crawl's order is lost anyway, so the next ones are not waited for."""
        if (origin := urls.origin(url)) not in self._awaited:
            self._awaited.add(origin)
            task = self._task(origin)
            if not task.done() and not 0 < len(self._late) < MAX_LATE_FILES:
                await asyncio.wait([task], timeout=PATIENCE_SECONDS)
            if not task.done():
                self._late[origin] = task
        return origin not in self._late

    def is_late(self, url: str) -> bool:
        return urls.origin(url) in self._late

    async def next_arrival(self) -> None:
        if self._late:
            await asyncio.wait(self._late.values(), return_when=asyncio.FIRST_COMPLETED)

    def _task(self, origin: str) -> asyncio.Task[Rules]:
        if origin not in self._loading:
            self._loading[origin] = asyncio.create_task(self._renew(origin))
        return self._loading[origin]

    async def _renew(self, origin: str) -> Rules:
        """The last rules that could be read hold while the file is unreachable."""
        try:
            rules = await self._load(origin)
        finally:
            if self._late.pop(origin, None):
                self.on_arrival()
        if not rules.unreachable:
            self._last_read[origin] = rules
        # The timer holds no more than this dictionary, so it keeps no finished crawl in memory.
        asyncio.get_running_loop().call_later(REFRESH_SECONDS, self._loading.pop, origin)
        return self._last_read.get(origin, rules)

    async def _load(self, origin: str) -> Rules:
        request = Request(f"{origin}/robots.txt", meta=Fetch(self._start_url).meta())
        try:
            response = await self._crawler.engine.download_async(request)
        except Exception as error:  # Any download failure makes the file unreachable.
            cause = explain(error)
            return Rules(
                unreachable=AgetError(cause.kind, f"Cannot read robots.txt. {cause.message}", cause.retry)
            )
        if response.status >= 500 or response.status == 429:
            message = f"robots.txt answered with HTTP {response.status}, which forbids crawling for now."
            return Rules(
                unreachable=AgetError(Reason.ROBOTS_UNREACHABLE, message, f"Try again later. {IGNORE_HINT}")
            )
        if response.status >= 300:
            return Rules()
        return parse(response.body)


def parse(body: bytes) -> Rules:
    from protego import Protego

    return Rules(Protego.parse(body[:MAX_ROBOTS_BYTES].decode("utf-8-sig", errors="replace")))
