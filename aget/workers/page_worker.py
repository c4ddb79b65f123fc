"""The functions that the pool calls in a page worker."""

import contextlib
import os
import signal
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from aget.workers.child_main import progress_reporter
from aget.workers.process import collect_rarely, using_environment

is_this_process = False


def set_up(lifeline: int) -> None:
    global is_this_process
    is_this_process = True
    _die_with_parent(lifeline)
    # If the machine runs out of memory first, Linux should end the page and not the run.
    with contextlib.suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")
    collect_rarely()


def run(environment: dict[str, str], folder: str, function: Callable[..., Any], arguments: Any) -> Any:
    with contextlib.suppress(OSError):
        os.chdir(folder)
    with using_environment(environment):
        return function(*arguments)


def report(note: str) -> None:
    """Say how far slow work has come."""
    if is_this_process:
        progress_reporter()(note)


def _die_with_parent(lifeline: int) -> None:
    """Nothing is ever written to this pipe. When it closes, the kernel signals this process's group.

    A parser that is stuck in C would never see the pipe of calls close, nor let a thread look.
    """
    import fcntl

    os.set_inheritable(lifeline, False)
    if sys.platform == "linux":
        fcntl.fcntl(lifeline, fcntl.F_SETSIG, signal.SIGKILL)
    signal.signal(signal.SIGIO, lambda *_: os.killpg(os.getpid(), signal.SIGKILL))
    fcntl.fcntl(lifeline, fcntl.F_SETOWN, -os.getpid())
    fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC | os.O_NONBLOCK)
    with contextlib.suppress(BlockingIOError):
        os.read(lifeline, 1)
        os._exit(1)  # The parent had died already.
