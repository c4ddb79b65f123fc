"""Runs extraction, the CPU cost of a run, on the other cores."""

import asyncio
import os
import signal
import threading
from typing import TYPE_CHECKING

from aget.errors import AgetError, Reason
from aget.extraction.document import Document, Source
from aget.jobs.content import ContentOptions
from aget.runtime import startup

if TYPE_CHECKING:
    from concurrent.futures import ProcessPoolExecutor

# Starting a worker costs about as much as extracting this many pages.
MIN_PAGES_FOR_POOL = 16


class ExtractionPool:
    def __init__(self, workers: int | None) -> None:
        """None means one for each core."""
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        self._workers = min(workers or cores, cores)
        self._executor: ProcessPoolExecutor | None = None

    async def extract(self, source: Source, options: ContentOptions, pages_in_run: int) -> Document:
        if pages_in_run < MIN_PAGES_FOR_POOL:
            return _extract(source, options)
        document = await self._in_worker(source, options)
        if document.source_html is not None and isinstance(source.body, str):
            document.source_html = source.body
        return document

    async def _in_worker(self, source: Source, options: ContentOptions) -> Document:
        from concurrent.futures import BrokenExecutor

        loop = asyncio.get_running_loop()
        executor = self._executor = self._executor or _start(self._workers)
        try:
            return await loop.run_in_executor(executor, _extract_without_source, source, options)
        except BrokenExecutor:
            if self._executor is executor:
                self._executor = None
        # A dead worker fails every page in the pool. Alone, only the page that killed it fails again.
        alone = _start(1)
        try:
            return await loop.run_in_executor(alone, _extract_without_source, source, options)
        except BrokenExecutor:
            message = "The extractor died on this page, perhaps for lack of memory."
            raise AgetError(Reason.EXTRACTOR_FAILED, message, "Try it alone with aget get.") from None
        finally:
            alone.shutdown(wait=False)

    def close(self) -> None:
        if self._executor:
            self._executor.shutdown(cancel_futures=True)


def _extract(source: Source, options: ContentOptions) -> Document:
    # A process that only hands pages to workers never loads the extractor.
    from aget.extraction.extract import extract

    return extract(source, options)


def _extract_without_source(source: Source, options: ContentOptions) -> Document:
    """The parent has the source, and a worker idles while a large reply drains."""
    document = _extract(source, options)
    document.source_html = document.source_html and ""
    return document


def _start(workers: int) -> "ProcessPoolExecutor":
    import multiprocessing
    from concurrent.futures import ProcessPoolExecutor

    return ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), initializer=_follow_parent)


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent, and die with it even when it is killed."""
    import multiprocessing

    def exit_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    startup.collect_rarely()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=exit_with_parent, daemon=True).start()
