"""One line of progress on stderr, when that is a terminal."""

import contextlib
import sys
from collections import Counter
from collections.abc import Callable, Iterator

from aget.cli.invocation import Invocation
from aget.items import OnPage, Page

_CLEAR_LINE = "\r\x1b[K"


@contextlib.contextmanager
def progress(invocation: Invocation) -> Iterator[OnPage | None]:
    if not _is_watched(invocation):
        yield None
        return
    from aget.workers import pool

    statuses: Counter[str] = Counter()

    def show(page: Page, scheduled: int) -> None:
        statuses[page.status] += 1
        failed = f", {statuses['failed']} failed" if statuses["failed"] else ""
        _write(f"{statuses.total()} of {scheduled} pages{failed}")

    listening = pool.on_report.set(_write)
    try:
        yield show
    finally:
        pool.on_report.reset(listening)
        _write("")


@contextlib.contextmanager
def counter(invocation: Invocation) -> Iterator[Callable[[int, int], None] | None]:
    """For jobs that run in the job worker."""
    if not _is_watched(invocation):
        yield None
        return
    try:
        yield lambda done, scheduled: _write(f"{done} of {scheduled} pages")
    finally:
        _write("")


def _is_watched(invocation: Invocation) -> bool:
    return not (invocation.quiet or invocation.verbose or invocation.envelope) and sys.stderr.isatty()


def _write(line: str) -> None:
    print(_CLEAR_LINE + line, end="", file=sys.stderr, flush=True)
