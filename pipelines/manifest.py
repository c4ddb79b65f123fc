import logging

from scrapy import signals
from scrapy.crawler import Crawler

from aget.errors import AgetError, Code, io_error
from aget.items import Page
from aget.run import RunComponent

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
        try:
            self.run.record(item)
        except OSError as error:
            self.run.stop(io_error(error))

    def _closed(self, reason: str) -> None:
        run = self.run
        details = run.traversal.summary() if run.traversal else {}
        try:
            run.result = run.output.finish(interrupted=run.stopped or reason != "finished", details=details)
            logger.info("Run %s is in %s", run.output.run_id, run.output.folder)
        except OSError as error:
            run.stop(io_error(error))
        except AgetError as error:
            run.stop(error)
        if run.failure:
            logger.error("%s", run.failure)
