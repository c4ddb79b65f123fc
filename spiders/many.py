"""What batch and crawl share: a manifest, a journal to resume from, and perhaps a job in Redis."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from aget.crawling.frontier import Frontier
from aget.envelope import Json
from aget.errors import AgetError, Code
from aget.items import Target
from aget.jobs.fetch import BatchJob, CrawlJob
from aget.outputs.many import ManifestOutput
from aget.runtime.scheduler import request_for

from .base import PageSpider

if TYPE_CHECKING:
    from aget.distributed.redis_job import RedisJob

J = TypeVar("J", bound=BatchJob | CrawlJob)

POLL_SECONDS = 0.1
THROTTLE_START_DELAY = 0.1


class ManyPagesSpider(PageSpider[J]):
    output: ManifestOutput
    shared: "RedisJob | None" = None

    def scrapy_settings(self) -> dict[str, Any]:
        return super().scrapy_settings() | {
            "AUTOTHROTTLE_ENABLED": self.job.large and self.job.delay is None,
            "AUTOTHROTTLE_START_DELAY": THROTTLE_START_DELAY,
            "AUTOTHROTTLE_TARGET_CONCURRENCY": self.job.requests_at_once,
        }

    def open_output(self, targets: Sequence[Target]) -> ManifestOutput:
        if self.job.redis:
            try:
                from aget.distributed.frontier import connect
            except ImportError:
                retry = "Install aget with its redis extra: pip install '.[redis]'."
                raise AgetError(Code.BACKEND_UNAVAILABLE, "--redis needs scrapy-redis.", retry) from None
            self.shared = connect(self.job, targets, self.settings)
        self.output = ManifestOutput(self.job, self.private, (self.shared and self.shared.id) or None)
        return self.output

    def open_frontier(self, max_in_flight: int) -> Frontier:
        if self.shared is None:
            return super().open_frontier(max_in_flight)
        from aget.distributed.frontier import SharedFrontier

        self.shared.join()
        return SharedFrontier(max_in_flight, self.shared, self.taken)

    def taken(self, targets: Sequence[Target]) -> None:
        """Targets that this worker has leased."""
        earlier = self.output.journal.history.targets
        if any(earlier.get(target.number, target).url != target.url for target in targets):
            message = "Redis has lost a part of this job, and gave out a page's number twice."
            raise AgetError(Code.BACKEND_UNAVAILABLE, message, "Run it again under another --job.")
        self.output.promise(targets)
        self.run.scheduled += len(targets)

    def begin(self, targets: Sequence[Target]) -> None:
        self.run.earlier, self.run.details = self.output.earlier, self.details
        self.schedule_first(
            list(self.output.journal.history.targets.values()) if self.job.resume else targets
        )

    def schedule_first(self, targets: Sequence[Target]) -> None:
        self.schedule_unfinished(targets, len(targets))

    def schedule_unfinished(self, targets: Sequence[Target], total: int) -> None:
        if self.shared:
            self.shared.seed(targets, total)
        else:
            self.run.schedule([t for t in targets if t.number not in self.output.journal.history.rows])

    async def start(self) -> AsyncIterator[Any]:
        """A worker stays until the whole job is done, since another may yet add or drop targets."""
        with self.run.stopping_on_failure():
            while self.shared and not self.run.stopped and self.shared.progress() != (0, 0):
                if target := self.run.frontier.take():
                    yield request_for(target, self)
                else:
                    await asyncio.sleep(POLL_SECONDS)

    def details(self) -> Json:
        """What the summary says beyond its counts."""
        if self.shared is None:
            return {}
        self.shared.leave()
        scheduled = int(self.shared.get("scheduled") or 0)
        return {"job": self.job.job, "scheduled": scheduled, "done": self.shared.progress() == (0, 0)}
