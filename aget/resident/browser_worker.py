"""Holds one browser, and speaks JSON lines on its standard streams. It closes when they do."""

import asyncio
import contextlib
import json
import os
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable
from typing import Any, BinaryIO

from aget.browser.browse import Browsing
from aget.engine import startup
from aget.engine.pool import ExtractionPool, Stopwatch
from aget.engine.stop_signal import StopSignal
from aget.envelope import Json, Result
from aget.errors import AgetError, Interrupted, explain_failure
from aget.jobs import values
from aget.jobs.browse import COMMANDS, CloseJob, OpenJob
from aget.resident import scratch, wire
from aget.store import home

WATCH_SECONDS = 0.5
# After this, a browser that will not close is left to end with the process.
LAST_SECONDS = 15


class BrowserWorker:
    def __init__(self, replies: BinaryIO, idle_seconds: int) -> None:
        self._replies, self._idle_seconds = replies, idle_seconds
        self._browsing: Browsing | None = None
        self._step: asyncio.Task[None] | None = None
        self._last_used = time.monotonic()
        self._ended = asyncio.Event()

    async def serve(self) -> None:
        loop = asyncio.get_running_loop()

        def listen() -> None:
            with contextlib.suppress(ValueError):  # The sender was killed in the middle of a line.
                for line in sys.stdin.buffer:
                    loop.call_soon_threadsafe(self._take, json.loads(line))
            loop.call_soon_threadsafe(self._ended.set)

        threading.Thread(target=listen, daemon=True).start()
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            loop.add_signal_handler(number, self._ended.set)
        while not (self._ended.is_set() or self._is_spent()):
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._ended.wait(), WATCH_SECONDS)
        self._ended.set()
        loop.call_later(LAST_SECONDS, os._exit, 1)
        if self._step:
            self._step.cancel()
            await asyncio.wait([self._step])
        if self._browsing:
            await self._browsing.close()

    def _is_spent(self) -> bool:
        if not (self._step and self._step.done() and self._browsing):
            return False
        return not self._browsing.is_alive or time.monotonic() - self._last_used > self._idle_seconds

    def _take(self, message: Json) -> None:
        if message["action"] == "cancel":
            if self._step:
                # Later, since a task that has begun answers even if it is cancelled.
                asyncio.get_running_loop().call_soon(self._step.cancel)
        elif not self._ended.is_set():
            self._step = asyncio.create_task(self._answer(message["action"], message["arguments"]))

    async def _answer(self, action: str, arguments: Json) -> None:
        try:
            reply: Json = {"result": (await self._do(action, arguments)).to_json()}
        except asyncio.CancelledError:
            reply = {"error": Interrupted().to_json()}
        except Exception as error:  # A step's failure leaves the browser open.
            reply = {"error": explain_failure(error).to_json()}
            if not isinstance(error, AgetError | OSError):
                # Without its message, which may quote what was typed.
                reply["trace"] = "".join(traceback.format_tb(error.__traceback__))
        described = self._browsing.describe() if self._browsing and self._browsing.is_alive else None
        self._last_used = time.monotonic()
        with contextlib.suppress(BrokenPipeError):
            self._replies.write(wire.encode(reply | {"browser": described}))
            self._replies.flush()

    async def _do(self, action: str, arguments: Json) -> Result:
        if self._browsing is None:
            return await self._open(values.build(OpenJob, arguments))
        if action != "close":
            return await self._browsing.do(action, values.build(COMMANDS[action], arguments))
        result = await self._browsing.close(values.build(CloseJob, arguments))
        self._browsing = None
        return result

    async def _open(self, job: OpenJob) -> Result:
        pool = ExtractionPool(1, job.timeout, StopSignal())

        async def offload(function: Callable[..., Any], *arguments: Any) -> Any:
            return await pool.call(Stopwatch(), function, *arguments)

        self._browsing, result = await Browsing.open(job, offload)
        startup.collect_rarely()
        return result


def main() -> None:
    # Nothing that a library prints may land among the replies.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    home.temporary()  # While TMPDIR is still the opener's.
    scratch.adopt()
    try:
        asyncio.new_event_loop().run_until_complete(BrowserWorker(replies, int(sys.argv[1])).serve())
    finally:
        os._exit(0)  # The thread that reads messages may hold standard input.


if __name__ == "__main__":
    main()
