"""Gives a command that drives a tab the worker in which its pages are parsed."""

import contextlib
from collections.abc import Iterator

from aget.browser.tab.parsing import InWorker


@contextlib.contextmanager
def page_worker(timeout: int) -> Iterator[InWorker]:
    from aget.engine.pool import ExtractionPool
    from aget.engine.stop_signal import StopSignal
    from aget.workers.pool import Stopwatch

    with contextlib.closing(ExtractionPool(1, timeout, StopSignal())) as pool:
        yield lambda function, *arguments: pool.call(Stopwatch(), function, *arguments)
