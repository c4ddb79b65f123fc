"""Scrapy's event loop on Windows.

Twisted needs a selector loop, which there cannot start Playwright's driver: it cannot wait on pipes.
Threads wait on them instead, so the browser's code stays on the loop with the run's cookies and rules.
"""

import asyncio
import contextlib
import queue
import subprocess
import threading
from collections.abc import Callable
from typing import IO, Any

CHUNK_BYTES = 256 * 1024


class WindowsLoop(asyncio.SelectorEventLoop):
    async def subprocess_exec(
        self, protocol_factory: Callable[[], Any], program: Any, *args: Any, **options: Any
    ) -> tuple[asyncio.SubprocessTransport, Any]:
        protocol = protocol_factory()
        return _ThreadedTransport(self, protocol, subprocess.Popen([program, *args], **options)), protocol


class _ThreadedTransport(asyncio.SubprocessTransport):
    def __init__(self, loop: WindowsLoop, protocol: Any, process: "subprocess.Popen[bytes]") -> None:
        super().__init__()
        self._loop, self._protocol, self._process = loop, protocol, process
        self._exited = asyncio.Event()
        self._pipes: dict[int, asyncio.BaseTransport] = {}
        for number, stream in ((1, process.stdout), (2, process.stderr)):
            if stream:
                self._pipes[number] = _PipeFromChild()
                _in_thread(self._read, number, stream)
        if process.stdin:
            self._pipes[0] = pipe = _PipeToChild()
            _in_thread(self._write, pipe, process.stdin)
        _in_thread(self._watch)
        protocol.connection_made(self)

    def get_pid(self) -> int:
        return self._process.pid

    def get_returncode(self) -> int | None:
        return self._process.returncode

    def get_pipe_transport(self, fd: int) -> asyncio.BaseTransport | None:
        return self._pipes.get(fd)

    def terminate(self) -> None:
        self._process.terminate()

    def kill(self) -> None:
        self._process.kill()

    def close(self) -> None:
        for pipe in self._pipes.values():
            pipe.close()
        self.kill()

    async def _wait(self) -> int:
        """asyncio's `Process.wait` calls this."""
        await self._exited.wait()
        return self._process.returncode

    def _tell(self, callback: Callable[..., None], *args: Any) -> None:
        with contextlib.suppress(RuntimeError):  # The loop has closed.
            self._loop.call_soon_threadsafe(callback, *args)

    def _read(self, number: int, stream: Any) -> None:
        with contextlib.suppress(OSError), stream:
            while data := stream.read1(CHUNK_BYTES):
                self._tell(self._protocol.pipe_data_received, number, data)
        self._tell(self._protocol.pipe_connection_lost, number, None)

    def _write(self, pipe: "_PipeToChild", stream: IO[bytes]) -> None:
        with contextlib.suppress(OSError), stream:
            while (data := pipe.waiting.get()) is not None:
                stream.write(data)
                stream.flush()
        self._tell(self._protocol.pipe_connection_lost, 0, None)

    def _watch(self) -> None:
        self._process.wait()
        self._tell(self._protocol.process_exited)
        self._tell(self._exited.set)


class _PipeToChild(asyncio.WriteTransport):
    def __init__(self) -> None:
        super().__init__()
        self.waiting: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self._is_closing = False

    def write(self, data: "bytes | bytearray | memoryview") -> None:
        self.waiting.put(bytes(data))

    def close(self) -> None:
        self._is_closing = True
        self.waiting.put(None)

    def is_closing(self) -> bool:
        return self._is_closing


class _PipeFromChild(asyncio.ReadTransport):
    def close(self) -> None:
        """Its thread closes the pipe when the child does."""


def _in_thread(work: Callable[..., None], *args: Any) -> None:
    threading.Thread(target=work, args=args, daemon=True).start()
