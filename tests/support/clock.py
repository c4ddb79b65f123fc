"""Lets a test decide when time runs out: give a long time-out, wait until the rest is done, then `skip`.

It moves `time.monotonic`, and so asyncio's timers. libcurl, Playwright and pages have clocks of their own.
"""

import asyncio
import signal
import subprocess
import sys
import time
from pathlib import Path

_real = time.monotonic
_skipped = 0
_PROGRAM = "import runpy, sys; runpy.run_path(sys.argv.pop(1), run_name='__main__')"


def _now():
    return _real() + _skipped


def skip(seconds):
    """Call it in the event loop's thread. It is never undone, since this clock must not go back."""
    global _skipped
    _skipped += seconds
    time.monotonic = _now
    if loop := asyncio._get_running_loop():
        loop.call_soon_threadsafe(lambda: None)


async def skipping(run, *steps):
    """The result of `run`. Each step is a condition, and the seconds to skip once it holds."""
    task, deadline = asyncio.ensure_future(run), _real() + 120
    for number, (condition, seconds) in enumerate(steps):
        while not (condition() or task.done()):
            assert _real() < deadline, f"The condition of step {number} never held."
            await asyncio.sleep(0.01)
        skip(seconds)
    return await task


class SkippingAget(subprocess.Popen):
    """The command line, in a process whose clock `skip` moves by `seconds`."""

    def __init__(self, seconds, *args, **options):
        command = [sys.executable, "-P", "-c", _PROGRAM, Path(__file__), seconds, *args]
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        super().__init__(list(map(str, command)), encoding="utf-8", **streams, **options)

    def skip(self):
        self.send_signal(signal.SIGUSR1)


if __name__ == "__main__":
    from aget.__main__ import main

    step = float(sys.argv.pop(1))
    signal.signal(signal.SIGUSR1, lambda *_: skip(step))
    sys.exit(main())
