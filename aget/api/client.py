"""Keeps one warm worker process, and passes jobs to it.

Twisted's reactor can start only once, and wants a process's event loop to itself. In a process of its
own it bothers neither a notebook nor the caller's own Scrapy project.
"""

import atexit
import contextlib
import itertools
import json
import os
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path

from aget.envelope import Json, Result
from aget.errors import AgetError, Reason
from aget.jobs import values
from aget.jobs.fetch import Job

OnProgress = Callable[[int, int], None]

CLOSING_SECONDS = 15


class Call:
    def __init__(self, worker: "Worker", number: int, on_progress: OnProgress | None) -> None:
        self._worker, self._number, self.on_progress = worker, number, on_progress
        self.outcome: Future[Result] = Future()
        self.outcome.set_running_or_notify_cancel()

    def cancel(self) -> None:
        """Stop the run, as Ctrl-C would, unless it has ended."""
        if not self.outcome.done():
            self._worker.send({"cancel": self._number})


class Worker:
    def __init__(self) -> None:
        self.setting = _setting()
        self._calls: dict[int, Call] | None = {}
        self._numbers = itertools.count()
        self._writing, self._listing = threading.Lock(), threading.Lock()
        # -P keeps the working directory's files from passing for modules.
        command = [sys.executable, "-P", "-m", "aget.api.worker"]
        self._process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True
        )
        threading.Thread(target=self._listen, daemon=True).start()
        atexit.register(self._close)

    @property
    def is_alive(self) -> bool:
        return self._calls is not None

    def start(self, job: Job, on_progress: OnProgress | None) -> Call:
        call = Call(self, number := next(self._numbers), on_progress)
        with self._listing:
            if self._calls is None:
                raise _died()
            self._calls[number] = call
        self.send({"start": number, "command": job.command, "arguments": values.flatten(job)})
        return call

    def send(self, message: Json) -> None:
        assert self._process.stdin is not None
        with self._writing, contextlib.suppress(OSError, ValueError):  # The listener reports a dead worker.
            self._process.stdin.write(json.dumps(message).encode() + b"\n")
            self._process.stdin.flush()

    def _listen(self) -> None:
        assert self._process.stdout is not None and self._calls is not None
        with self._process, contextlib.suppress(ValueError):  # A line was cut off.
            for message in map(json.loads, self._process.stdout):
                if "progress" in message:
                    if report := self._calls[message["call"]].on_progress:
                        report(*message["progress"])
                elif "result" in message:
                    self._calls.pop(message["call"]).outcome.set_result(Result.from_json(message["result"]))
                else:
                    self._calls.pop(message["call"]).outcome.set_exception(
                        AgetError.from_json(message["error"])
                    )
        with self._listing:
            unanswered, self._calls = self._calls, None
        for call in unanswered.values():
            call.outcome.set_exception(_died())
        atexit.unregister(self._close)

    def _close(self) -> None:
        if self.setting[0] == os.getpid():
            self.send({"quit": "now"})
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._process.wait(CLOSING_SECONDS)


_worker: Worker | None = None
_choosing = threading.Lock()


def worker() -> Worker:
    """A worker inherits the environment and the working directory, so a change in either needs a new one."""
    global _worker
    with _choosing:
        if _worker is None or not _worker.is_alive or _worker.setting != _setting():
            if _worker and _worker.setting[0] == os.getpid():
                _worker.send({"quit": "when done"})
            _worker = Worker()
        return _worker


def start(job: Job, on_progress: OnProgress | None = None) -> Call:
    return worker().start(job, on_progress)


def _setting() -> tuple[int, Path, dict[str, str]]:
    return os.getpid(), Path.cwd(), dict(os.environ)


def _died() -> AgetError:
    return AgetError(Reason.INTERNAL, "aget's worker process ended unexpectedly.", "Try again.")
