"""The state that a spider shares with the scheduler, the middlewares and the pipelines."""

import asyncio
import contextlib
import logging
from collections.abc import Awaitable, Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Self, TypeVar

from scrapy import Request
from scrapy.crawler import Crawler

from aget.crawling.frontier import Frontier
from aget.crawling.policy import LinkPolicy
from aget.download.robots import Robots
from aget.envelope import Json, Result
from aget.errors import AgetError, Code, explain_failure
from aget.items import Page, Target
from aget.jobs.fetch import Job
from aget.outputs import stream
from aget.outputs.base import Output
from aget.sessions.replay import Replay
from aget.store.cache import Cache

if TYPE_CHECKING:
    from aget.outputs.changes import Earlier

T = TypeVar("T")

logger = logging.getLogger(__name__)


class Run:
    def __init__(self, job: Job, output: Output, frontier: Frontier, replay: Replay, private: bool) -> None:
        self.job = job
        self.output = output
        self.replay = replay
        # One jar serves the whole run, so one login makes every page private.
        self.private = private
        self.cache = Cache(job.page, private, refresh=bool(getattr(job, "since", None)))
        self.frontier = frontier
        self.robots: Robots | None = None
        self.policy: LinkPolicy | None = None
        self.earlier: Earlier | None = None
        # What the summary says beyond its counts.
        self.details: Callable[[], Json] = dict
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
        # Printed first: after a kill, a record may come twice but is never missing.
        if getattr(self.job, "jsonl", False) and not stream.print_record(page):
            self.stop()
        self.output.record(page)
        # A page that the disk refused stays leased, and so goes to another worker.
        if not self.failure:
            self.frontier.finish(page.index)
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

    @contextlib.contextmanager
    def stopping_on_failure(self) -> Iterator[None]:
        """For the disk and for Redis, without which no further page could be kept."""
        try:
            yield
        except (OSError, AgetError) as error:
            self.stop(explain_failure(error))
        except Exception as error:  # Else its page would stay in flight, and the run wait for ever.
            logger.exception("The run failed")
            self.stop(explain_failure(error))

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
