"""Open browsers by name. Each is in a child process, which has its opener's folder and environment."""

import asyncio
import contextlib
import json
import sys
from asyncio.subprocess import PIPE, Process

from aget.envelope import Json
from aget.errors import AgetError, Code, Reason, usage_error
from aget.resident import calls, wire

MAX_BROWSERS = 16
CLOSING_SECONDS = 20


class HeldBrowser:
    def __init__(self) -> None:
        self.description: Json | None = None
        """None until it has opened, and once it has closed."""
        self.turn = asyncio.Lock()
        self._process: Process | None = None

    @property
    def has_ended(self) -> bool:
        """It ends by itself when it is idle, or when its tab has gone."""
        return not self.turn.locked() and bool(self._process and self._process.returncode is not None)

    async def start(self, setting: Json, idle_seconds: int) -> None:
        self._process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", "aget.resident.browser_worker", str(idle_seconds)),
            stdin=PIPE,
            stdout=PIPE,
            limit=wire.MAX_MESSAGE_BYTES,
            start_new_session=True,
            **setting,
        )

    async def do(self, action: str, arguments: Json) -> Json:
        """Cancelling this stops the step, and leaves the browser open."""
        self._send({"action": action, "arguments": arguments})
        try:
            return await self._receive()
        except asyncio.CancelledError:
            self._send({"action": "cancel"})
            self.description = None  # Unless it answers, its replies are out of step.
            with contextlib.suppress(TimeoutError, AgetError):
                await asyncio.wait_for(self._receive(), CLOSING_SECONDS)
            raise

    async def end(self) -> None:
        self.description = None
        if self._process and self._process.stdin:
            self._process.stdin.close()
            try:
                await asyncio.wait_for(self._process.wait(), CLOSING_SECONDS)
            except TimeoutError:
                self._process.kill()

    def _send(self, message: Json) -> None:
        assert self._process and self._process.stdin
        self._process.stdin.write(wire.encode(message))

    async def _receive(self) -> Json:
        assert self._process and self._process.stdout
        try:
            reply: Json = json.loads(await self._process.stdout.readline())
        except ValueError:
            self.description = None
            raise AgetError(Reason.BROWSER_FAILED, "The browser has ended.", "Open it again.") from None
        self.description = reply.pop("browser")
        return reply


class Browsers:
    """`open` and `do` give a result or an error, as JSON. Calls to one browser take turns."""

    def __init__(self) -> None:
        self._started: dict[str, HeldBrowser] = {}

    def __len__(self) -> int:
        return len(self._held)

    def describe(self) -> list[Json]:
        return [{"name": name, **held.description} for name, held in self._held.items() if held.description]

    async def open(self, name: str, arguments: Json, setting: Json, idle_seconds: int) -> Json:
        calls.require_posix()
        if name in self._held:
            raise usage_error(f"A browser named {name!r} is open.", "Close it, or give another --name.")
        if len(self) >= MAX_BROWSERS:
            raise AgetError(Code.LIMIT_EXCEEDED, f"{MAX_BROWSERS} browsers are open.", "Close one.")
        self._started[name] = held = HeldBrowser()
        async with held.turn:
            try:
                await held.start(setting, idle_seconds)
                return await held.do("open", arguments)
            except asyncio.CancelledError:
                held.description = None  # It may just have opened, but nobody has seen it.
                raise
            finally:
                await self._drop_if_closed(name, held)

    async def do(self, name: str, action: str, arguments: Json) -> Json:
        if held := self._held.get(name):
            async with held.turn:
                if held.description:  # The step before this one may have closed it.
                    try:
                        return await held.do(action, arguments)
                    finally:
                        await self._drop_if_closed(name, held)
        raise calls.not_open(name, list(self._held))

    async def end(self) -> None:
        """Else asyncio would kill them as the process ends, before they have written their records."""
        await asyncio.gather(*(held.end() for held in self._held.values()))

    @property
    def _held(self) -> dict[str, HeldBrowser]:
        self._started = {name: held for name, held in self._started.items() if not held.has_ended}
        return self._started

    async def _drop_if_closed(self, name: str, held: HeldBrowser) -> None:
        if not held.description:
            del self._started[name]
            await held.end()
