"""Keeps the worker that runs ordinary commands. It is a child, so that a killed command takes no browser."""

import asyncio
import contextlib
import json
import socket
import subprocess
import sys
import time

from aget.envelope import Json
from aget.errors import AgetError, Reason


class WarmWorker:
    def __init__(self, environment: dict[str, str], idle_seconds: int) -> None:
        self._idle_seconds, self._last_used = idle_seconds, time.monotonic()
        self._environment = environment
        self._state: Json = {}
        self._served_before = 0
        self._is_free = False
        self._settled = asyncio.Event()
        self._keeping = asyncio.create_task(self._keep())

    @property
    def is_spent(self) -> bool:
        is_idle = self._is_free and time.monotonic() - self._last_used > self._idle_seconds
        return is_idle or self._keeping.done()

    def describe(self) -> Json:
        served = self._served_before + self._state.get("served", 0)
        return {"loaded": self._state.get("loaded", []), "served": served, "idle_seconds": self._idle_seconds}

    async def ready(self) -> None:
        await self._settled.wait()
        if self._keeping.done():
            raise AgetError(Reason.INTERNAL, "The warm process could not start.", "Run aget doctor.")

    def take(self, caller: int) -> bool:
        """Pass on a caller's connection, unless another command is under way."""
        if not self._is_free:
            return False
        self._is_free = False
        try:
            socket.send_fds(self._channel, [b"."], [caller])
        except OSError:
            return False
        return True

    def stop(self) -> None:
        """A command that is under way still finishes."""
        self._keeping.cancel()

    async def _keep(self) -> None:
        try:
            while await self._attend():
                self._served_before += self._state.pop("served", 0)
        finally:
            self._settled.set()

    async def _attend(self) -> bool:
        """One worker's life. Returns whether it ever became ready."""
        self._channel, far_end = socket.socketpair()
        with far_end:
            command = [sys.executable, "-P", "-m", "aget.cli.warm_worker", str(far_end.fileno())]
            subprocess.Popen(command, pass_fds=[far_end.fileno()], env=self._environment)
        reader, writer = await asyncio.open_unix_connection(sock=self._channel)
        was_ready = False
        try:
            with contextlib.suppress(ConnectionError):
                async for report in reader:
                    self._state, self._last_used = json.loads(report), time.monotonic()
                    self._is_free = was_ready = True
                    self._settled.set()
        finally:
            self._is_free = False
            writer.close()
        return was_ready
