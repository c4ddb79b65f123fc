"""Runs other processes' command lines, one at a time, with everything loaded. See docs/warm.md."""

import asyncio
import contextlib
import gc
import importlib
import os
import re
import resource
import signal
import socket
import sys
import threading
from collections.abc import Iterator

from aget import terminal
from aget.cli import main as cli
from aget.engine import startup, workers
from aget.envelope import Json
from aget.resident import scratch, wire
from aget.store import files

COMMANDS = ("get", "batch", "map", "crawl", "read", "search", "search-page", "extract", "bundle")
# These set up logging, load the user's code, measure the terminal or name the caller's own descriptors.
_NEEDS_OWN_PROCESS = re.compile(
    r"^(-h|--help|--verbose|--markdown-converter|--redis|--large)(=|$)|(^|=|file:/*)/(dev|proc)/"
)
# Libraries and Chrome read these once, as they start.
_READ_AT_START = re.compile(
    r"(AGET_(?!HOME$)|PYTHON|SCRAPY|SSL_|OPENSSL_|LC_|LD_|DYLD_|HF_|PLAYWRIGHT_|NODE_).*|.*_(PROXY|proxy)|LANG.*|TZ|HOME"
)
# A worker that one large job has swollen makes way for a new one.
MAX_GROWTH_BYTES = 300 << 20
KEPT_PAGE_WORKERS = 2
CALLER_SECONDS = 2


class WarmCommands:
    def __init__(self, resident: socket.socket) -> None:
        self._resident = wire.SocketLine(resident)
        self._setting = _read_at_start(dict(os.environ)), wire.confinement()
        self._served = 0
        scratch.adopt()
        self._loaded = _load()
        self._loop = asyncio.get_event_loop()
        self._first_peak = _peak_bytes()
        self._sources = [m.__file__ for n, m in sys.modules.items() if n.startswith("aget.") and m.__file__]
        self._stamps, self._is_stale = self._source_stamps(), False

    def serve(self) -> None:
        self._report()
        while descriptors := self._next_caller():
            with socket.socket(fileno=descriptors[0]) as channel:
                code = self._attend(caller := wire.SocketLine(channel))
                # First, so that the caller's next command finds this worker free.
                if is_fit := self._is_fit():
                    self._report()
                with contextlib.suppress(OSError):
                    if code is not None:
                        caller.send({"exit": code})
            if not is_fit:
                return
            gc.collect()

    def _next_caller(self) -> list[int]:
        channel = self._resident.channel
        self._loop.add_reader(channel, self._loop.stop)
        self._loop.run_forever()  # Chrome's messages are read meanwhile.
        self._loop.remove_reader(channel)
        return socket.recv_fds(channel, 1, 1)[1]

    def _attend(self, caller: wire.SocketLine) -> int | None:
        with contextlib.ExitStack() as held:
            try:
                caller.channel.settimeout(CALLER_SECONDS)
                caller.send({"ready": True})
                descriptors = socket.recv_fds(caller.channel, 1, 4)[1]
                for descriptor in descriptors:
                    os.set_inheritable(descriptor, False)
                    held.callback(os.close, descriptor)
                request = caller.receive()
                caller.send({"taken": (is_taken := self._can_run(request))})
                if not (is_taken and caller.channel.recv(1)):
                    return None
            except (OSError, ValueError):
                return None
            caller.channel.settimeout(None)
            self._served += 1
            try:
                with _in_place_of(request, descriptors), _signals_from(caller.channel):
                    return cli.run(request["argv"])
            except KeyboardInterrupt:
                return cli.EXIT_INTERRUPTED

    def _can_run(self, request: Json) -> bool:
        words = cli.imply_get(request["argv"])
        self._is_stale = True  # Also if a file is gone.
        self._is_stale = self._source_stamps() != self._stamps
        return (
            not self._is_stale
            and next((word for word in words if word in cli.COMMANDS), None) in COMMANDS
            and not any(map(_NEEDS_OWN_PROCESS.search, words))
            and (_read_at_start(request["environment"]), request["confinement"]) == self._setting
        )

    def _is_fit(self) -> bool:
        from aget.browser.kept_chrome import KeptChrome

        is_swollen = _peak_bytes() - self._first_peak > MAX_GROWTH_BYTES
        return not (is_swollen or self._is_stale or KeptChrome.is_lost())

    def _source_stamps(self) -> list[files.Stamp]:
        """A checkout changes with no new version."""
        return list(map(files.stamp_of, self._sources))

    def _report(self) -> None:
        with contextlib.suppress(OSError):  # The resident has gone, which the next wait finds.
            self._resident.send({"loaded": self._loaded, "served": self._served})


def _load() -> list[str]:
    workers.reserve.kept_between_runs = KEPT_PAGE_WORKERS
    workers.reserve.warm_up()
    from aget.browser.kept_chrome import KeptChrome
    from aget.extraction import tokens
    from aget.launch import crawlers
    from aget.reading.search import semantic

    crawlers.keep_reactor({"PLAYWRIGHT_BROWSER_PROVIDER": KeptChrome})
    for module in (*(f"cli.{cli.COMMANDS[name][0]}" for name in COMMANDS), "browser.renderer"):
        importlib.import_module(f"aget.{module}")
    tokens.count("warm")
    loaded = ["scrapy"]
    # What cannot be loaded now fails again in the command that needs it, which says why.
    with contextlib.suppress(Exception):
        asyncio.get_event_loop().run_until_complete(KeptChrome.warm_up())
        loaded.append("chrome")
    with contextlib.suppress(Exception):
        if semantic.is_on_disk():
            semantic.loaded_model()
            loaded.append("semantic")
    startup.collect_rarely()
    return loaded


@contextlib.contextmanager
def _in_place_of(request: Json, descriptors: list[int]) -> Iterator[None]:
    """Descriptors 0 to 2 stay, or a process started meanwhile would hold the caller's pipes open."""
    streams, environment = (sys.stdin, sys.stdout, sys.stderr), dict(os.environ)
    os.fchdir(descriptors[3])
    os.umask(request["umask"])
    _set_environment(request["environment"])
    sys.stdin, sys.stdout, sys.stderr = borrowed = [
        open(descriptor, mode, buffering, encoding="utf-8", closefd=False)  # noqa: SIM115
        for descriptor, mode, buffering in zip(descriptors, "rww", (-1, -1, 1), strict=False)
    ]
    terminal.use_utf8()
    try:
        yield
    finally:
        sys.stdin, sys.stdout, sys.stderr = streams
        for stream in borrowed:
            with contextlib.suppress(OSError):
                stream.close()
        _set_environment(environment)
        os.chdir("/")


@contextlib.contextmanager
def _signals_from(caller: socket.socket) -> Iterator[None]:
    """The caller sends the number of each signal that it gets. If it is killed, so is this process."""
    is_over = False

    def listen() -> None:
        with contextlib.suppress(OSError):
            while (number := caller.recv(1)) and not is_over:
                signal.pthread_kill(main_thread, number[0])
        if not is_over:
            os._exit(1)

    main_thread = threading.get_ident()
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    (listener := threading.Thread(target=listen, daemon=True)).start()
    try:
        yield
    finally:
        is_over = True
        signal.signal(signal.SIGINT, lambda *_: None)
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        with contextlib.suppress(OSError):
            caller.shutdown(socket.SHUT_RD)
        listener.join()


def _set_environment(environment: dict[str, str]) -> None:
    os.environ.clear()
    os.environ.update(environment)


def _read_at_start(environment: dict[str, str]) -> dict[str, str]:
    return {name: value for name, value in environment.items() if _READ_AT_START.fullmatch(name)}


def _peak_bytes() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


if __name__ == "__main__":
    try:
        os.set_inheritable(int(sys.argv[1]), False)
        WarmCommands(socket.socket(fileno=int(sys.argv[1]))).serve()
    finally:
        os._exit(0)  # The reactor's threads would hold the process.
