"""Feeds the engine from the run's frontier."""

from collections import deque
from typing import Any

from scrapy import Request
from scrapy.core.scheduler import BaseScheduler
from scrapy.crawler import Crawler

from aget import urls
from aget.download.fetch import Fetch
from aget.errors import AgetError
from aget.items import Target
from aget.jobs.fetch import CrawlJob
from aget.runtime.run import RunComponent

# Input that is not fetched over HTTP goes to `LocalHandler`. No link or redirect can take this scheme.
LOCAL_URL = "local://input"


class FrontierScheduler(RunComponent, BaseScheduler):
    """Makes a request only when its turn comes, and drops none: the frontier has no duplicates."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._next_hops: deque[Request] = deque()

    def has_pending_requests(self) -> bool:
        return not self.run.halt.is_stopped and (bool(self._next_hops) or self.run.frontier.has_waiting())

    def enqueue_request(self, request: Request) -> bool:
        self._next_hops.append(request)
        return True

    def next_request(self) -> Request | None:
        if self.run.halt.is_stopped:
            return None
        if self._next_hops:
            return self._next_hops.popleft()
        with self.run.halt.on_failure():
            if target := self.run.slots.take():
                return request_for(target, self.crawler.spider)
        return None


def request_for(target: Target, spider: Any) -> Request:
    job = spider.run.job
    meta = Fetch(job.url if isinstance(job, CrawlJob) else target.url, target).meta()
    try:
        return Request(urls.without_credentials(urls.http_url(target.url)), errback=spider.failed, meta=meta)
    except (AgetError, ValueError):
        return Request(LOCAL_URL, errback=spider.failed, meta=meta)
