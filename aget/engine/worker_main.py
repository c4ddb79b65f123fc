"""What a page worker runs: it takes pickled calls from its parent, and answers them one at a time."""

import contextlib
import gc
import os
import pickle
import select
import signal
import struct
import sys
from pathlib import Path
from typing import Any, NamedTuple

LENGTH = struct.Struct("!Q")


class WorkerAnswer(NamedTuple):
    value: Any = None
    error: Exception | None = None
    trace: str = ""
    """Of an error that nobody expected."""


def main() -> None:
    gc.disable()
    channel, lifeline = map(int, sys.argv[1:3])
    for descriptor in (channel, lifeline):
        os.set_inheritable(descriptor, False)
    _die_with_parent(lifeline)
    # If the machine runs out of memory first, Linux should end the page and not the run.
    with contextlib.suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")
    _load_extractor()
    calls, answers = os.fdopen(channel, "rb"), os.fdopen(os.dup(channel), "wb")
    with contextlib.suppress(OSError):
        answer = pickle.dumps(WorkerAnswer())  # Says that the worker is ready.
        while True:
            answers.writelines([LENGTH.pack(len(answer)), answer])
            answers.flush()
            if not calls.peek(1):
                break
            answer = _answer(calls)
    _end_group()


def _answer(calls: Any) -> bytes:
    from aget.errors import AgetError, Reason

    try:
        function, arguments = pickle.load(calls)
        return pickle.dumps(WorkerAnswer(function(*arguments)))
    except AgetError as error:
        return pickle.dumps(WorkerAnswer(error=error))
    except MemoryError:
        pass  # Leaving this block frees what the page held.
    except Exception as error:
        import traceback

        message = f"The extractor failed on this page ({type(error).__name__})."
        failure = AgetError(Reason.EXTRACTOR_FAILED, message, "Try --content-format text.")
        return pickle.dumps(WorkerAnswer(error=failure, trace=traceback.format_exc()))
    return pickle.dumps(WorkerAnswer(error=MemoryError()))


def _load_extractor() -> None:
    from aget.engine import (
        startup,
        tasks,  # noqa: F401
    )
    from aget.html.main_content.model import shipped_model

    shipped_model()
    startup.collect_rarely()


def _die_with_parent(lifeline: int) -> None:
    """The kernel signals the group when the line closes. A thread could not run during a long call into C."""
    import fcntl

    if sys.platform == "linux":
        fcntl.fcntl(lifeline, fcntl.F_SETSIG, signal.SIGKILL)
    signal.signal(signal.SIGIO, _end_group)
    fcntl.fcntl(lifeline, fcntl.F_SETOWN, -os.getpid())
    fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)
    line = select.poll()
    line.register(lifeline, select.POLLIN)
    if line.poll(0):
        _end_group()


def _end_group(*_: object) -> None:
    os.killpg(os.getpid(), signal.SIGKILL)
