"""Holds a request until its host's delay and pause are over. Cache hits never get this far."""

import asyncio
import math
from collections import defaultdict
from datetime import datetime, timedelta

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from aget import urls
from aget.engine.download.fetch import Fetch, fetch_of
from aget.engine.run import RunComponent
from aget.errors import AgetError, Code, Interrupted, Reason

MAX_CRAWL_DELAY = 600
# A pause can begin while a request waits out a long delay.
LOOK_AGAIN_SECONDS = 1


class PaceMiddleware(RunComponent):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._queues: defaultdict[str, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def process_request(self, request: Request) -> None:
        if urls.is_http(request.url):
            fetch = fetch_of(request)
            await self.run.stop_signal.unless_stopped(self._wait_for_turn(fetch, urls.host(request.url)))
            self.run.slots.sent(fetch.target)

    async def process_response(self, request: Request, response: Response) -> Response:
        """A late answer needs a slot again, since a browser may be next."""
        target, slots = fetch_of(request).target, self.run.slots
        slots.answered(target)
        if not slots.try_enter(target):
            await self.run.stop_signal.unless_stopped(slots.enter(target))
        return response

    async def _wait_for_turn(self, fetch: Fetch, host: str) -> None:
        slots, queue = self.run.slots, self._queues[host]
        with slots.aside_if_waiting(fetch.target):
            await queue.acquire()
        try:
            # The slot comes first, so that each delay starts when a request really leaves.
            await slots.enter(fetch.target)
            while seconds := self._claim_turn(host, fetch.crawl_delay):
                slots.step_aside(fetch.target)
                await asyncio.sleep(min(seconds, LOOK_AGAIN_SECONDS))
                await slots.enter(fetch.target)
        finally:
            queue.release()

    def _claim_turn(self, host: str, crawl_delay: float) -> float:
        run, seconds, pause = self.run, 0.0, 0.0
        with run.stop_signal.on_failure():
            if seconds := run.frontier.claim_turn(host, max(crawl_delay, run.delay)):
                pause = run.frontier.paused_for(host)
        if run.stop_signal.is_stopped:
            raise Interrupted
        if pause > run.job.page.timeout:
            raise _paused(host, pause, is_shared=bool(getattr(run.job, "redis", None)))
        if crawl_delay > MAX_CRAWL_DELAY and seconds > max(run.delay, pause):
            raise AgetError(
                Code.LIMIT_EXCEEDED,
                f"robots.txt asks for more than {MAX_CRAWL_DELAY} seconds between pages.",
                "Fetch the pages that you need with aget get.",
            )
        return seconds


def _paused(host: str, seconds: float, is_shared: bool) -> AgetError:
    step = "Fetch it under another --job" if is_shared else "Go on with --resume"
    end = datetime.now().astimezone() + timedelta(seconds=math.ceil(seconds))
    return AgetError(
        Reason.HOST_PAUSED,
        f"{host} asked for a pause that is longer than --timeout, so this page was not requested.",
        f"{step} after {end:%Y-%m-%d %H:%M:%S %Z}, or wait with a larger --timeout.",
    )
