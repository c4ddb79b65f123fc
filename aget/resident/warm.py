"""Keeps the job worker that runs the commands of other processes, and replaces it when it ends."""

import asyncio
import contextlib
import socket
import time

from aget.envelope import Json
from aget.errors import AgetError, Reason
from aget.workers.background import BackgroundChild

_MODULE = "aget.cli.warm_worker"


class WarmWorker:
    """It is a child, so that a killed command takes no browser with it."""

    def __init__(self, environment: dict[str, str], idle_seconds: int) -> None:
        self._environment, self._idle_seconds = environment, idle_seconds
        self._last_used, self._served = time.monotonic(), 0
        self._is_busy = self._is_stopped = False
        self._start()

    @property
    def is_over(self) -> bool:
        """Whether it has been idle for too long, or cannot start."""
        if self._is_busy or not self._loading.done():
            return False
        return bool(self._loading.exception()) or time.monotonic() - self._last_used > self._idle_seconds

    def describe(self) -> Json:
        loaded = self._loading.result() if self._is_loaded() else []
        return {"loaded": loaded, "served": self._served, "idle_seconds": self._idle_seconds}

    async def ready(self) -> None:
        try:
            await asyncio.wrap_future(self._loading)
            self._last_used = time.monotonic()
        except AgetError:
            raise AgetError(
                Reason.INTERNAL, "The warm process could not start.", "Run aget doctor."
            ) from None

    async def serve(self, caller: int) -> Json:
        """Pass a caller's connection to the worker, if that is free. Returns the reply to the caller."""
        if self._is_busy or not self._is_loaded():
            return {"ready": False}
        self._is_busy, code, is_fit = True, None, False
        try:
            with contextlib.suppress(AgetError):  # The worker has died, which the caller reports.
                socket.send_fds(self._connections, [b"."], [caller])
                code, is_fit = await asyncio.wrap_future(self._child.submit(f"{_MODULE}:serve_caller")[1])
                self._served += code is not None
        finally:
            self._is_busy, self._last_used = False, time.monotonic()
            if not is_fit:
                self._child.close()
            self.replace_if_ended()
        return {"exit": code}

    def replace_if_ended(self) -> None:
        has_ended = self._child.is_closed and self._is_loaded()
        if has_ended and not (self._is_busy or self._is_stopped):
            self._connections.close()
            self._start()

    def stop(self) -> None:
        """A command that is under way still finishes."""
        self._is_stopped = True
        self._child.close()

    def _start(self) -> None:
        # A pipe cannot carry a descriptor, so connections have a socket of their own.
        self._connections, far_end = socket.socketpair()
        with far_end:
            self._child = BackgroundChild("job-worker", env=self._environment, pass_fds=[far_end.fileno()])
            self._child.submit(f"{_MODULE}:load", far_end.fileno())
        self._loading = self._child.submit(f"{_MODULE}:load_extras")[1]

    def _is_loaded(self) -> bool:
        return self._loading.done() and not self._loading.exception()
