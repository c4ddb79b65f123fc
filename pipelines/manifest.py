import logging

from scrapy import signals
from scrapy.crawler import Crawler

from aget.errors import AgetError, Code
from aget.items import Page
from aget.runtime.run import RunComponent

logger = logging.getLogger(__name__)


class ManifestPipeline(RunComponent):
    """Records each page's outcome, even when another pipeline drops it, and closes the run."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        crawler.signals.connect(self._record, signals.item_scraped)
        crawler.signals.connect(self._dropped, signals.item_dropped)
        crawler.signals.connect(self._broken, signals.item_error)
        crawler.signals.connect(self._closed, signals.spider_closed)

    def _dropped(self, item: Page) -> None:
        self._record(item.skip("dropped"))

    def _broken(self, item: Page) -> None:
        error = AgetError(Code.EXTRACTION_FAILED, "An item pipeline failed on this page.", "See the log.")
        self._record(item.fail(error))

    def _record(self, item: Page) -> None:
        with self.run.stopping_on_failure():
            self.run.record(item)

    def _closed(self, reason: str) -> None:
        run = self.run
        details = {}
        with run.stopping_on_failure():
            details = run.details()
        with run.stopping_on_failure():
            run.result = run.output.finish(run.stopped or reason != "finished", details)
            logger.info("Run %s is in %s", run.output.run_id, run.output.folder)
        if run.failure:
            logger.error("%s", run.failure)
