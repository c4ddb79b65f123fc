"""Runs the parsing of pages in workers, and kills one that passes the deadline or the memory limit."""

import asyncio
import functools
import logging
import os
import pickle
import socket
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from aget import limits
from aget.engine import tasks
from aget.engine.stop_signal import StopSignal
from aget.engine.worker_main import LENGTH, WorkerAnswer
from aget.engine.workers import HAS_WORKERS, PageWorker, cores, reserve
from aget.errors import AgetError, Reason, timed_out
from aget.extraction.document import Document, Source
from aget.jobs.content import ContentOptions

T = TypeVar("T")

WATCH_SECONDS = 0.05
# After this long a page gives up its turn, and another worker serves the pages behind it.
TURN_SECONDS = 0.5
SPARE_WORKERS = 2
# A page that arrives at its deadline, as one that never settles in the browser does, is still read.
GRACE_SECONDS = 1


class Clock(Protocol):
    seconds_spent: float


@dataclass
class Stopwatch:
    """For a page that has no `Fetch`."""

    seconds_spent: float = 0


class ExtractionPool:
    def __init__(self, workers: int | None, timeout: float, stop_signal: StopSignal) -> None:
        """None means one worker for each core."""
        self._room = asyncio.Semaphore(min(workers or cores(), cores()) + SPARE_WORKERS)
        self._timeout, self._stop_signal, self._max_bytes = timeout, stop_signal, limits.max_page_memory()
        reserve.warm_up()

    async def extract(self, clock: Clock, source: Source, options: ContentOptions) -> Document:
        document = await self.call(clock, tasks.extract_without_source, source, options)
        if document.source_html is not None and isinstance(source.body, str):
            document.source_html = source.body
        return document

    async def call(self, clock: Clock, function: Callable[..., T], *arguments: Any) -> T:
        """Charges the work to the page's clock. Waiting for a worker, and for its start, is free."""
        if not HAS_WORKERS:
            return function(*arguments)
        answer = await self._stop_signal.unless_stopped(self._in_turn(clock, (function, arguments)))
        if answer.trace:
            logging.getLogger(__name__).error("Extraction failed\n%s", answer.trace)
        if answer.error:
            raise answer.error
        value: T = answer.value
        return value

    def close(self) -> None:
        reserve.trim()

    async def _in_turn(self, clock: Clock, call: object) -> WorkerAnswer:
        async with self._room, _Turn() as turn:
            worker, is_reusable = reserve.take(), False
            try:
                if not worker.is_ready:
                    await _receive(worker.channel)
                    worker.is_ready = True
                answer, is_reusable = await self._watch(worker, clock, call, turn)
                return answer
            except MemoryError:
                raise limits.out_of_memory(self._max_bytes) from None
            except (EOFError, ConnectionError):
                message = "The extractor died on this page, perhaps for lack of memory."
                raise AgetError(Reason.EXTRACTOR_FAILED, message, "Try it alone with aget get.") from None
            finally:
                if is_reusable:
                    reserve.put_back(worker)
                else:
                    worker.kill()

    async def _watch(
        self, worker: PageWorker, clock: Clock, call: object, turn: "_Turn"
    ) -> tuple[WorkerAnswer, bool]:
        """The answer, and whether the worker is fit for another page: a swollen one would stay so."""
        allowed, started = max(self._timeout - clock.seconds_spent, GRACE_SECONDS), time.monotonic()
        exchange, resident = asyncio.create_task(_exchange(worker.channel, call)), 0
        try:
            while not (await asyncio.wait([exchange], timeout=WATCH_SECONDS))[0]:
                if (resident := worker.resident_bytes()) > self._max_bytes:
                    raise MemoryError
                if (seconds := time.monotonic() - started) > allowed:
                    raise timed_out()
                if seconds > TURN_SECONDS:
                    turn.give_up()
        finally:
            clock.seconds_spent += time.monotonic() - started
            if exchange.cancel():
                await asyncio.wait([exchange])  # It must let go of the socket before that is closed.
        if isinstance((answer := exchange.result()).error, MemoryError):
            raise MemoryError
        return answer, resident < self._max_bytes / 4


class _Turn:
    """The use of a core. All the runs of a process share these."""

    async def __aenter__(self) -> "_Turn":
        self._turns = _turns(asyncio.get_running_loop())
        self._is_held: bool = await self._turns.acquire()
        return self

    async def __aexit__(self, *_: object) -> None:
        self.give_up()

    def give_up(self) -> None:
        if self._is_held:
            self._is_held = False
            self._turns.release()


@functools.lru_cache(maxsize=1)
def _turns(loop: asyncio.AbstractEventLoop) -> asyncio.Semaphore:
    return asyncio.Semaphore(cores())


async def _exchange(channel: socket.socket, call: object) -> WorkerAnswer:
    await _write(channel, pickle.dumps(call))
    return await _receive(channel)


async def _write(channel: socket.socket, data: bytes) -> None:
    """As to a pipe. Codex's sandbox counts every `send` as network use, even one to a child process."""
    loop, rest, has_room = asyncio.get_running_loop(), memoryview(data), asyncio.Event()
    while rest:
        try:
            rest = rest[os.write(channel.fileno(), rest) :]
        except BlockingIOError:
            has_room.clear()
            loop.add_writer(channel, has_room.set)
            try:
                await has_room.wait()
            finally:
                loop.remove_writer(channel)


async def _receive(channel: socket.socket) -> WorkerAnswer:
    (size,) = LENGTH.unpack(await _read(channel, LENGTH.size))
    answer: WorkerAnswer = pickle.loads(await _read(channel, size))
    return answer


async def _read(channel: socket.socket, size: int) -> bytearray:
    rest = memoryview(data := bytearray(size))
    while rest:
        if not (count := await asyncio.get_running_loop().sock_recv_into(channel, rest)):
            raise EOFError
        rest = rest[count:]
    return data
