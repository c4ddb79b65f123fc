"""Notices when a page has been through the pipelines."""

from typing import Any

from scrapy import signals
from scrapy.crawler import Crawler

from aget.engine.run import RunComponent

# Sent with the `page`, and how many targets are `scheduled`.
page_finished = object()


class Progress(RunComponent):
    """Frees the page's place in the frontier."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        for signal in (signals.item_scraped, signals.item_dropped, signals.item_error):
            crawler.signals.connect(self._finished, signal)

    def _finished(self, item: Any) -> None:
        run = self.run
        with run.stop_signal.on_failure():
            page = run.tracker.arrived(item)
            # A page that the disk refused stays leased, and so goes to another worker.
            if not run.stop_signal.failure:
                run.frontier.finish(page.index)
            self.crawler.signals.send_catch_log(page_finished, page=page, scheduled=run.frontier.scheduled)
