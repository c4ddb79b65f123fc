"""robots.txt as RFC 9309 has it, fetched once a day for each origin."""

import asyncio
from dataclasses import dataclass
from typing import TYPE_CHECKING

from scrapy import Request
from scrapy.crawler import Crawler

from aget import urls
from aget.engine.download.exceptions import explain
from aget.engine.download.fetch import Fetch
from aget.errors import AgetError, Reason

if TYPE_CHECKING:
    from protego import Protego

# The RFC asks crawlers to read at least 500 KiB.
MAX_ROBOTS_BYTES = 1024 * 1024
REFRESH_SECONDS = 86_400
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


class Robots:
    def __init__(self, crawler: Crawler, start_url: str) -> None:
        self._crawler = crawler
        self._start_url = start_url
        self._loading: dict[str, asyncio.Task[Rules]] = {}
        self._last_read: dict[str, Rules] = {}

    async def rules(self, url: str) -> Rules:
        origin = urls.origin(url)
        if origin not in self._loading:
            self._loading[origin] = asyncio.create_task(self._renew(origin))
        return await self._loading[origin]

    async def allow(self, url: str) -> bool:
        return (await self.rules(url)).refusal(url) is None

    async def _renew(self, origin: str) -> Rules:
        """The last rules that could be read hold while the file is unreachable."""
        rules = await self._load(origin)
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
