"""Feeds the engine from the run's frontier."""

import asyncio
import contextlib
from collections import deque
from typing import Any

from scrapy import Request, Spider, signals
from scrapy.core.scheduler import BaseScheduler
from scrapy.crawler import Crawler

from aget import urls
from aget.crawling.order import Ordered
from aget.engine.download.fetch import Fetch, fetch_of
from aget.engine.run import RunComponent
from aget.errors import AgetError
from aget.items import Target
from aget.jobs.fetch import CrawlJob

# Input that is not fetched over HTTP goes to `LocalHandler`. No link or redirect can take this scheme.
LOCAL_URL = "local://input"
WATCH_SECONDS = 0.05


class FrontierScheduler(RunComponent, BaseScheduler):
    """Makes a request only when its turn comes, and drops none: the frontier has no duplicates."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._next_hops: deque[Request] = deque()
        self._watching: asyncio.Task[None] | None = None
        crawler.signals.connect(self._received, signals.response_received)

    def open(self, spider: Spider) -> None:
        self._watching = asyncio.get_event_loop().create_task(self._watch())

    def close(self, reason: str) -> None:
        if self._watching:
            self._watching.cancel()

    def has_pending_requests(self) -> bool:
        return not self.run.stop_signal.is_stopped and (
            bool(self._next_hops) or self.run.frontier.has_waiting()
        )

    def enqueue_request(self, request: Request) -> bool:
        # An engine that is closing starts no more requests, and those under way may need the slot.
        self.run.slots.step_aside(fetch_of(request).target)
        self._next_hops.append(request)
        return True

    def next_request(self) -> Request | None:
        if self.run.stop_signal.is_stopped:
            return None
        if self._next_hops:
            self.run.slots.try_enter(fetch_of(self._next_hops[0]).target)
            return self._next_hops.popleft()
        with self.run.stop_signal.on_failure():
            if target := self.run.slots.take():
                return request_for(target, self.crawler.spider)
        return None

    def _received(self, request: Request) -> None:
        self.run.slots.downloaded(fetch_of(request).target)

    async def _watch(self) -> None:
        """The engine asks for requests when one ends. Time, too, frees slots, as do other workers."""
        run, engine = self.run, self.crawler.engine
        while not run.stop_signal.is_stopped:
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(run.slots.freed.wait(), WATCH_SECONDS)
            run.slots.freed.clear()
            run.slots.sweep()
            if engine.needs_backout() or self._next_hops:
                continue
            if request := self.next_request():
                engine.crawl(request)  # It then asks for the rest.
            elif run.frontier.scheduled and run.slots.has_free() and isinstance(run.traversal, Ordered):
                with run.stop_signal.on_failure():
                    await run.traversal.go_on(run.slots.hangs)


def request_for(target: Target, spider: Any) -> Request:
    job = spider.run.job
    meta = Fetch(job.url if isinstance(job, CrawlJob) else target.url, target).meta()
    try:
        return Request(urls.without_credentials(urls.http_url(target.url)), errback=spider.failed, meta=meta)
    except (AgetError, ValueError):
        return Request(LOCAL_URL, errback=spider.failed, meta=meta)
