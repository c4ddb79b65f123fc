"""Runs work whose cost a page decides in a child, which is killed at the deadline or the memory limit.

All the runs and calls of a process share these page workers, and one cap on their number.
"""

import contextlib
import contextvars
import os
import sys
import threading
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, Protocol, TypeVar

from aget import limits
from aget.envelope import Json
from aget.errors import AgetError, Interrupted, Reason, timed_out
from aget.workers import page_worker
from aget.workers.child import Child, Function, pipe, value_of

T = TypeVar("T")

# Windows has no process groups, so there the work runs in the process that asks for it.
HAS_WORKERS = os.name == "posix"
WATCH_SECONDS = 0.05
# When every core has had one page for this long, a spare worker serves the pages behind them.
SLOW_PAGE_SECONDS = 0.5
SPARE_WORKERS = 2
# A page that arrives at its deadline, as one that never settles in the browser does, is still read.
GRACE_SECONDS = 1

is_cancelled = contextvars.ContextVar[Callable[[], bool]]("is_cancelled", default=bool)
# Takes each note of `page_worker.report`.
on_report = contextvars.ContextVar[Callable[[str], object]]("on_report", default=str)


class Clock(Protocol):
    seconds_spent: float


class Stopwatch:
    """The clock of a page that is not being fetched."""

    def __init__(self, seconds_spent: float = 0) -> None:
        self.seconds_spent = seconds_spent


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class _PageWorker(Child):
    def __init__(self) -> None:
        lifeline, self._lifeline = pipe()
        try:
            # This process's path may hold a Scrapyd egg, or the module of a user's converter.
            super().__init__("page-worker", sys.path, True, pass_fds=[lifeline], env=_own_environment)
        finally:
            os.close(lifeline)
        _all.add(self)
        self._sent: set[Function] = set()
        self._unanswered = 0
        self.prepare(page_worker.set_up, lifeline)

    def prepare(self, function: Function | None, *arguments: Any) -> None:
        """Start a call that the worker needs only once."""
        if function and function not in self._sent:
            self._sent.add(function)
            self._unanswered += 1
            self.send_call(function, *arguments)

    def is_ready(self, seconds: float = 0) -> bool:
        while self._unanswered and self.has_message(seconds):
            self._unanswered -= 1
            value_of(self.receive())
        return not self._unanswered

    def reply_within(self, seconds: float) -> Json | None:
        if not self.has_message(seconds):
            return None
        if "progress" not in (message := self.receive()):
            return message
        on_report.get()(*value_of(message))
        return None

    def has_died(self) -> bool:
        try:
            return self.is_ready() and self.has_message(0)
        except ConnectionError:
            return True

    def memory(self) -> int:
        """Watched from outside: past a limit on allocation, a parser may pass off a part as the whole."""
        try:
            if sys.platform == "linux":
                pages = Path(f"/proc/{self.pid}/statm").read_text().split()[1]
                return int(pages) * os.sysconf("SC_PAGE_SIZE")
            import subprocess

            return (
                int(subprocess.run(["ps", "-o", "rss=", "-p", str(self.pid)], capture_output=True).stdout)
                * 1024
            )
        except (OSError, ValueError):
            return 0

    def discard(self) -> None:
        self.kill()
        self.wait()
        os.close(self._lifeline)
        _all.remove(self)


_free_workers, _free_cores = threading.Semaphore(cores() + SPARE_WORKERS), threading.Semaphore(cores())
_all: set[_PageWorker] = set()
_slow: set[_PageWorker] = set()  # Those that hold a core.
_idle: list[_PageWorker] = []
_kept = 0
_own_environment: dict[str, str] | None = None


def keep_between_runs(count: int) -> None:
    """For a process that serves many callers. Its workers then start with no caller's environment."""
    global _kept, _own_environment
    _kept, _own_environment = count, dict(os.environ)


def start_early(preload: Function, count: int = 1) -> None:
    """Have workers load their modules on other cores, while this process goes on."""
    while HAS_WORKERS and len(_all) < min(count, cores()):
        (worker := _PageWorker()).prepare(preload)
        _idle.append(worker)


def trim() -> None:
    """End the idle workers that are not kept."""
    with contextlib.suppress(IndexError):  # Another thread has taken the last one.
        while len(_idle) > _kept:
            _idle.pop(0).discard()


def call(
    function: Callable[..., T],
    *arguments: Any,
    timeout: float = limits.DEFAULT_TIMEOUT,
    clock: Clock | None = None,
    preload: Function | None = None,
) -> T:
    """Blocks, and charges the work to `clock`. Waiting for a worker, and for its `preload`, is free."""
    if not HAS_WORKERS or page_worker.is_this_process:
        return function(*arguments)
    max_bytes, clock = limits.max_page_memory(), clock or Stopwatch()
    with _holding(_free_workers), _holding(_free_cores) as free_core:
        worker, memory, is_reusable, has_core = _take(), 0, False, True
        try:
            worker.prepare(preload)
            while not worker.is_ready(WATCH_SECONDS):
                _check_cancelled()
            allowed, started = max(timeout - clock.seconds_spent, GRACE_SECONDS), time.monotonic()
            worker.send_call(page_worker.run, dict(os.environ), _folder(), function, arguments)
            try:
                while not (reply := worker.reply_within(WATCH_SECONDS)):
                    _check_cancelled()
                    if (memory := worker.memory()) > max_bytes:
                        raise limits.out_of_memory(max_bytes)
                    if (seconds := time.monotonic() - started) > allowed:
                        raise timed_out()
                    if seconds > SLOW_PAGE_SECONDS and has_core:
                        _slow.add(worker)
                        if len(_slow) >= cores():
                            _slow.remove(worker)
                            has_core = False
                            free_core()
            finally:
                _slow.discard(worker)
                clock.seconds_spent += time.monotonic() - started
            if reply.get("type") == "MemoryError":
                raise limits.out_of_memory(max_bytes)
            is_reusable = memory < max_bytes / 4  # A swollen worker would stay so.
        except ConnectionError:
            message = "The extractor died on this page, perhaps for lack of memory."
            raise AgetError(Reason.EXTRACTOR_FAILED, message, "Try it alone with aget get.") from None
        finally:
            if is_reusable:
                _idle.append(worker)
            else:
                worker.discard()
    value: T = value_of(reply)
    return value


def _take() -> _PageWorker:
    with contextlib.suppress(IndexError):
        while (worker := _idle.pop()).has_died():
            worker.discard()
        return worker
    return _PageWorker()


@contextlib.contextmanager
def _holding(semaphore: threading.Semaphore) -> Iterator[Callable[[], None]]:
    """Gives a function that releases the semaphore early."""
    _check_cancelled()
    while not semaphore.acquire(timeout=WATCH_SECONDS):
        _check_cancelled()
    with contextlib.ExitStack() as held:
        held.callback(semaphore.release)
        yield held.close


def _check_cancelled() -> None:
    if is_cancelled.get()():
        raise Interrupted


def _folder() -> str:
    try:
        return str(Path.cwd())
    except OSError:  # It has been deleted.
        return "/"
