"""Records each page's outcome, and writes the manifest. A cache hit loads it without Scrapy."""

from typing import TYPE_CHECKING, Any, Self

from aget.engine.item_tracker import ItemTracker
from aget.errors import AgetError, Reason
from aget.items import Page
from aget.jobs.fetch import CrawlJob
from aget.outputs.base import RunOutcome

if TYPE_CHECKING:
    from scrapy.crawler import Crawler


class ManifestPipeline:
    def __init__(self, tracker: ItemTracker) -> None:
        self._tracker = tracker
        self._progress: object = None  # Scrapy's signals hold their receivers weakly.

    @classmethod
    def from_crawler(cls, crawler: "Crawler") -> Self:
        """A page that another pipeline drops or fails on never gets here, so signals report those."""
        from scrapy import signals

        from aget.engine.progress import Progress
        from aget.engine.run import run_of

        pipeline = cls(run_of(crawler).tracker)
        crawler.signals.connect(pipeline._dropped, signals.item_dropped)
        crawler.signals.connect(pipeline._broken, signals.item_error)
        crawler.signals.connect(pipeline._closed, signals.spider_closed)
        pipeline._progress = Progress(crawler)  # Last, so that a page's row is on disk before its lease ends.
        return pipeline

    def process_item(self, item: Any) -> Any:
        self._record(self._tracker.page_of(item))
        return item

    def close(self, outcome: RunOutcome) -> None:
        with self._tracker.stop_signal.on_failure():
            self._tracker.output.close(outcome)

    def _dropped(self, item: Page) -> None:
        self._record(item.skip("dropped"))

    def _broken(self, item: Page) -> None:
        item.content = None  # It may hold what the pipeline was meant to remove.
        error = AgetError(Reason.PIPELINE_FAILED, "An item pipeline failed on this page.", "See the log.")
        self._record(item.fail(error))

    async def _closed(self, spider: Any, reason: str) -> None:
        from aget.workers import pool
        from aget.workers.background import in_thread

        run, stop_signal = spider.run, self._tracker.stop_signal
        self.close(run.end(interrupted=reason != "finished"))
        if isinstance(run.job, CrawlJob) and run.job.query and not stop_signal.failure:
            with stop_signal.on_failure():
                await in_thread(run.tracker.output.answer, lambda: stop_signal.is_stopped)
        pool.trim()
        if failure := stop_signal.failure:
            spider.logger.error("%s", failure)
        else:
            spider.logger.info("Run %s is in %s", self._tracker.output.run_id, self._tracker.output.folder)

    def _record(self, page: Page) -> None:
        with self._tracker.stop_signal.on_failure():
            self._tracker.output.record(page)
