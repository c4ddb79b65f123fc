"""The program of every child process. It runs its parent's calls, and ends when their pipe closes.

Plain functions run one after another. Coroutines run side by side, and can be cancelled.
"""

import contextlib
import contextvars
import functools
import gc
import importlib
import os
import pickle
import types
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any

from aget.envelope import Json
from aget.errors import AgetError, Interrupted, explain_failure
from aget.workers.protocol import Channel

if TYPE_CHECKING:
    import asyncio

# How long cancelled coroutines may take to finish their files, once the parent has gone.
CLOSING_SECONDS = 15

_current_call: contextvars.ContextVar[tuple["_Server", int]] = contextvars.ContextVar("current_call")


def progress_reporter() -> Callable[..., None]:
    """A function that sends the parent its arguments, as the progress of the call that is running now."""
    server, number = _current_call.get()
    return lambda *values: server.send({"progress": number}, pickle.dumps(values))


class _Server:
    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        self._loop: asyncio.AbstractEventLoop | None = None
        self._tasks: dict[int, asyncio.Task[None]] = {}

    def serve(self) -> None:
        with contextlib.suppress(ConnectionError):
            while True:
                message = self._receive()
                if "call" in message:
                    self._start(message["call"], message.pop("body"))
                elif task := self._tasks.get(message["cancel"]):
                    task.cancel()
        if self._loop and self._tasks:
            import asyncio

            for task in self._tasks.values():
                task.cancel()
            self._loop.run_until_complete(asyncio.wait(self._tasks.values(), timeout=CLOSING_SECONDS))

    def send(self, message: Json, body: bytes = b"") -> None:
        with contextlib.suppress(OSError):  # The parent has gone, which the next read finds.
            self._channel.send(message, body)

    def _receive(self) -> Json:
        """Coroutines run while this waits."""
        if self._loop is None:
            return self._channel.receive()
        return self._loop.run_until_complete(self._loop.run_in_executor(None, self._channel.receive))

    def _start(self, number: int, call: bytes) -> None:
        _current_call.set((self, number))
        try:
            function, arguments = pickle.loads(call)
            if isinstance(function, str):
                module, name = function.split(":")
                function = getattr(importlib.import_module(module), name)
            if isinstance(value := function(*arguments), types.CoroutineType):
                self._loop = self._loop or _event_loop()
                self._tasks[number] = self._loop.create_task(self._finish(number, value))
            else:
                self.send({"reply": number}, pickle.dumps(value))
        except Exception as error:
            self._fail(number, error)

    async def _finish(self, number: int, coroutine: Awaitable[Any]) -> None:
        import asyncio

        try:
            self.send({"reply": number}, pickle.dumps(await coroutine))
        except asyncio.CancelledError:
            self._fail(number, Interrupted())
        except Exception as error:
            self._fail(number, error)
        finally:
            del self._tasks[number]

    def _fail(self, number: int, error: Exception) -> None:
        reply = {"reply": number, "error": explain_failure(error).to_json()}
        if not isinstance(error, AgetError):
            import traceback

            reply |= {"type": type(error).__name__, "trace": "".join(traceback.format_exception(error))}
        self.send(reply)


def _event_loop() -> "asyncio.AbstractEventLoop":
    """That of Twisted's reactor, if an earlier call has started one."""
    import asyncio

    try:
        return asyncio.get_event_loop()
    except RuntimeError:
        asyncio.set_event_loop(loop := asyncio.new_event_loop())
        return loop


def main() -> None:
    gc.disable()  # A child's first call loads modules, and then turns this on.
    gc.freeze()  # In a fork, a collected object could close a descriptor that now means something else.
    calls, replies = os.dup(0), os.dup(1)
    # No library may read the calls, or print among the replies.
    nothing = os.open(os.devnull, os.O_RDWR)
    os.dup2(nothing, 0)
    os.dup2(nothing, 1)
    try:
        _Server(Channel(functools.partial(os.read, calls), functools.partial(os.write, replies))).serve()
    finally:
        os._exit(0)  # Without waiting for the threads of libraries.
