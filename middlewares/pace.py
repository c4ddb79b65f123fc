"""Spaces the requests to a host by `--delay` or its `Crawl-delay`. Cache hits never get this far."""

import asyncio
import time
from collections import defaultdict

from scrapy import Request
from scrapy.crawler import Crawler

from aget import urls
from aget.download.fetch import fetch_of
from aget.errors import AgetError, Code
from aget.runtime.run import RunComponent

MAX_CRAWL_DELAY = 600


class PaceMiddleware(RunComponent):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._next_turn: dict[str, float] = {}
        self._queues: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def process_request(self, request: Request) -> None:
        asked = fetch_of(request).crawl_delay
        if not (delay := max(asked, self.run.delay)) or not urls.is_http(request.url):
            return
        host = urls.host(request.url)
        # Each pause starts when the last request left, which a busy process can make later than planned.
        async with self._queues[host]:
            await self._wait(self._next_turn.get(host, 0) - time.monotonic(), asked)
            self._next_turn[host] = time.monotonic() + delay

    async def _wait(self, seconds: float, asked: float) -> None:
        if asked > MAX_CRAWL_DELAY and seconds > self.run.delay:
            raise AgetError(
                Code.LIMIT_EXCEEDED,
                f"robots.txt asks for more than {MAX_CRAWL_DELAY} seconds between pages.",
                "Fetch the pages that you need with aget get.",
            )
        await self.run.halt.unless_stopped(asyncio.sleep(seconds))
