"""Keeps page content out of Scrapy's log."""

import logging
from typing import Any

from scrapy import Spider
from scrapy.logformatter import LogFormatter, LogFormatterResult


class PageLogFormatter(LogFormatter):
    def scraped(self, item: Any, response: Any, spider: Spider) -> LogFormatterResult:
        return {"level": logging.DEBUG, "msg": "Page %s: %s", "args": (item.index, item.status)}

    def dropped(
        self, item: Any, exception: BaseException, response: Any, spider: Spider
    ) -> LogFormatterResult:
        return {"level": logging.INFO, "msg": "Page %s dropped: %s", "args": (item.index, exception)}

    def item_error(
        self, item: Any, exception: BaseException, response: Any, spider: Spider
    ) -> LogFormatterResult:
        return {"level": logging.ERROR, "msg": "A pipeline failed on page %s", "args": (item.index,)}
