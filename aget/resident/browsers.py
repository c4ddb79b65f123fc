"""Open browsers by name. Each is in a child process, which has its opener's folder and environment."""

import asyncio
import contextlib

from aget.envelope import Json
from aget.errors import AgetError, Code, Reason, usage_error
from aget.resident import client
from aget.workers.background import BackgroundChild
from aget.workers.child_main import CLOSING_SECONDS

MAX_BROWSERS = 16


class _Browser(BackgroundChild):
    def __init__(self, inherited: Json, idle_seconds: int) -> None:
        super().__init__(
            "browser-worker", cwd=inherited["cwd"], env=inherited["env"], umask=inherited["umask"]
        )
        self.description: Json | None = None
        """None until it has opened, and once it has closed."""
        self.busy = asyncio.Lock()
        self.submit("aget.resident.browser_worker:hold", idle_seconds, on_progress=self.close)

    async def do(self, action: str, arguments: Json) -> Json:
        """Cancelling this stops the step, and leaves the browser open if the step does stop."""
        try:
            number, outcome = self.submit("aget.resident.browser_worker:step", action, arguments)
            reply: Json = await asyncio.wrap_future(outcome)
        except asyncio.CancelledError:
            self.cancel(number)
            self.description = None
            with contextlib.suppress(TimeoutError, AgetError):
                stopped = await asyncio.wait_for(asyncio.wrap_future(outcome), CLOSING_SECONDS)
                # One that has only just opened is closed, since nobody has seen it.
                self.description = None if action == "open" else stopped["browser"]
            raise
        except AgetError:
            self.description = None
            raise AgetError(Reason.BROWSER_FAILED, "The browser has ended.", "Open it again.") from None
        self.description = reply.pop("browser")
        return reply


class Browsers:
    """`open` and `do` give a result or an error, as JSON. A browser does one step at a time."""

    def __init__(self) -> None:
        self._started: dict[str, _Browser] = {}

    def __len__(self) -> int:
        return len(self._open)

    def describe(self) -> list[Json]:
        return [{"name": name, **each.description} for name, each in self._open.items() if each.description]

    async def open(self, name: str, arguments: Json, inherited: Json, idle_seconds: int) -> Json:
        client.require_posix()
        if name in self._open:
            raise usage_error(f"A browser named {name!r} is open.", "Close it, or give another --name.")
        if len(self) >= MAX_BROWSERS:
            raise AgetError(Code.LIMIT_EXCEEDED, f"{MAX_BROWSERS} browsers are open.", "Close one.")
        self._started[name] = browser = _Browser(inherited, idle_seconds)
        async with browser.busy:
            return await self._step(name, browser, "open", arguments)

    async def do(self, name: str, action: str, arguments: Json) -> Json:
        if browser := self._open.get(name):
            async with browser.busy:
                if browser.description:  # The step before this one may have closed it.
                    return await self._step(name, browser, action, arguments)
        raise client.not_open(name, list(self._open))

    async def end(self) -> None:
        """Waits until each has written its record."""
        await asyncio.gather(*(browser.end() for browser in self._open.values()))

    async def _step(self, name: str, browser: _Browser, action: str, arguments: Json) -> Json:
        try:
            return await browser.do(action, arguments)
        finally:
            if not browser.description:
                del self._started[name]
                await browser.end()

    @property
    def _open(self) -> dict[str, _Browser]:
        """A browser ends by itself when it is idle, or when its tab has gone."""
        self._started = {
            name: each for name, each in self._started.items() if each.busy.locked() or not each.ended.done()
        }
        return self._started
