"""The state that a spider shares with the scheduler, the middlewares and the pipelines."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable, Sequence
from typing import Self, TypeVar

from scrapy import Request
from scrapy.crawler import Crawler

from aget.envelope import Result
from aget.errors import AgetError, Code
from aget.frontier import Frontier
from aget.items import Page, Target
from aget.options import Job
from aget.robots import Robots
from aget.sessions.replay import Replay
from aget.store.cache import Cache
from aget.store.output import Output
from aget.traversal import Traversal

T = TypeVar("T")


class Run:
    def __init__(self, job: Job, output: Output, replay: Replay, private: bool, max_in_flight: int) -> None:
        self.job = job
        self.output = output
        self.replay = replay
        # One jar serves the whole run, so one login makes every page private.
        self.private = private
        self.cache = Cache(job.page, private)
        self.frontier = Frontier(max_in_flight)
        self.robots: Robots | None = None
        self.traversal: Traversal | None = None
        self.hop_checks: list[Callable[[Request, str], Awaitable[None]]] = []
        self.scheduled = 0
        self.on_page: Callable[[Page, int], None] | None = None
        self.result: Result | None = None
        self.failure: AgetError | None = None
        self.stopped = False
        self._waits: set[asyncio.Timeout] = set()

    def schedule(self, targets: Sequence[Target]) -> None:
        self.output.promise(targets)
        self.frontier.add(targets)
        self.scheduled += len(targets)

    def record(self, page: Page) -> None:
        self.frontier.finish(page.index)
        self.output.record(page)
        if self.on_page:
            self.on_page(page, self.scheduled)

    async def check_hop(self, request: Request, url: str) -> None:
        """Raise AgetError unless a page may lead here, whether by HTTP or by script."""
        for check in self.hop_checks:
            await check(request, url)

    def stop(self, failure: AgetError | None = None) -> None:
        """Start nothing more, and give up on whatever is waiting for the network."""
        self.failure = self.failure or failure
        self.stopped = True
        for wait in self._waits:
            with contextlib.suppress(RuntimeError):  # It has expired already.
                wait.reschedule(0)

    async def unless_stopped(self, work: Awaitable[T]) -> T:
        try:
            async with asyncio.timeout(0 if self.stopped else None) as wait:
                self._waits.add(wait)
                try:
                    return await work
                finally:
                    self._waits.discard(wait)
        except TimeoutError:
            if self.stopped:
                raise AgetError(Code.EXTRACTION_FAILED, "The run was stopped.") from None
            raise


class RunComponent:
    """A Scrapy component that works on its spider's run."""

    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler
        self.run: Run = crawler.spider.run  # type: ignore[union-attr]

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)
