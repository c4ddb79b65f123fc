"""Spaces the requests to a host by `--delay` or its `Crawl-delay`. Cache hits never get this far."""

import asyncio
import time

from scrapy import Request
from scrapy.crawler import Crawler

from aget import urls
from aget.errors import AgetError, Code
from aget.run import RunComponent

MAX_CRAWL_DELAY = 600


class PaceMiddleware(RunComponent):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._next_turn: dict[str, float] = {}

    async def process_request(self, request: Request) -> None:
        asked = request.meta.get("crawl_delay", 0)
        if not (delay := max(asked, getattr(self.run.job, "delay", None) or 0)) or not urls.is_http(
            request.url
        ):
            return
        host, now = urls.host(request.url), time.monotonic()
        turn = max(now, self._next_turn.get(host, now))
        if asked > MAX_CRAWL_DELAY and turn > now:
            raise AgetError(
                Code.LIMIT_EXCEEDED,
                f"robots.txt asks for more than {MAX_CRAWL_DELAY} seconds between pages.",
                "Fetch the pages that you need with aget get.",
            )
        self._next_turn[host] = turn + delay
        await self.run.unless_stopped(asyncio.sleep(turn - now))
