"""Keeps page content, access tokens and the queries of private URLs out of Scrapy's log."""

import logging
import re
from collections.abc import Callable
from functools import partial
from typing import Any

from scrapy import Spider
from scrapy.logformatter import LogFormatter, LogFormatterResult

from aget import urls
from aget.items import Page
from aget.jobs.access_tokens import without_access_token

_URL = re.compile(r"https?://[^\s<>]+")


def redact_urls(is_private: bool) -> None:
    """A public run's addresses stay whole, unless they hold an access token."""
    for handler in logging.root.handlers:
        handler.addFilter(_redact_queries if is_private else _redact_tokens)


def _redact(shown: Callable[[str], str], record: logging.LogRecord) -> bool:
    text = record.getMessage()
    if record.exc_info:
        text += "\n" + logging.Formatter().formatException(record.exc_info)
    record.msg, record.args, record.exc_info = _URL.sub(lambda url: shown(url[0]), text), None, None
    return True


_redact_tokens = partial(_redact, without_access_token)
_redact_queries = partial(_redact, lambda url: urls.redacted(without_access_token(url)))


def _field(item: Any, name: str) -> Any:
    if isinstance(item, Page):
        return vars(item)[name]
    from itemadapter import ItemAdapter  # It loads pydantic, which takes 70 ms.

    return ItemAdapter(item).get(name) if ItemAdapter.is_item(item) else None


def _is_logging(spider: Spider) -> bool:
    """Scrapy builds a record for each page, even if no handler will take it."""
    return spider.settings.getbool("LOG_ENABLED")


def _line(level: int, message: str, item: Any, *more: Any) -> LogFormatterResult:
    """It names the page by its number alone."""
    return {"level": level, "msg": message, "args": (_field(item, "index"), *more)}


class PageLogFormatter(LogFormatter):
    def crawled(self, request: Any, response: Any, spider: Spider) -> Any:
        return super().crawled(request, response, spider) if _is_logging(spider) else None

    def scraped(self, item: Any, response: Any, spider: Spider) -> Any:
        if not _is_logging(spider):
            return None
        return _line(logging.DEBUG, "Page %s: %s", item, _field(item, "status"))

    def dropped(self, item: Any, exception: BaseException, response: Any, spider: Spider) -> Any:
        return _line(logging.INFO, "Page %s dropped: %s", item, exception)

    def item_error(self, item: Any, exception: BaseException, response: Any, spider: Spider) -> Any:
        return _line(logging.ERROR, "A pipeline failed on page %s", item)
