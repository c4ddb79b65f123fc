"""Shortcuts through start-up, which an agent pays on every call. Each saves at least 20 ms."""

import gc
import inspect
import sys
from typing import Any


def import_scrapy() -> None:
    """Scrapy's deprecated TLS classes each read the source of the whole call stack to name their module.

    Answering them from the calling frame saves about 45 ms.
    """
    read_stack = inspect.stack

    def callers_module(context: int = 1) -> Any:
        return [None, [sys.modules[sys._getframe(2).f_globals["__name__"]]]]

    inspect.stack = callers_module
    try:
        import scrapy.core.downloader.contextfactory  # noqa: F401
    finally:
        inspect.stack = read_stack


def collect_rarely() -> None:
    """For a long run. What is loaded by now stays for good, and one page makes thousands of objects."""
    gc.freeze()
    gc.set_threshold(20_000, 10, 10)
    gc.enable()
