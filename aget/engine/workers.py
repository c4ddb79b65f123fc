"""Starts, keeps and kills the processes that parse pages. It loads little, so that it can come first."""

import contextlib
import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

# The parent's path may hold a Scrapyd egg, or the module of a user's converter.
_START = "import sys; sys.path[:] = sys.argv[3:]; from aget.engine.worker_main import main; main()"
# Windows has neither process groups nor a way to hand a socket to a child.
HAS_WORKERS = os.name == "posix"


class PageWorker:
    """It leads a process group, so that the programs it starts end with it, and Ctrl-C is left to aget."""

    def __init__(self) -> None:
        self.is_ready = False
        self.channel, far_channel = socket.socketpair()
        # Nothing is sent on this. It closes when this process ends, however that happens.
        self._lifeline, far_lifeline = socket.socketpair()
        self.channel.setblocking(False)
        with far_channel, far_lifeline:
            ends = [far_channel.fileno(), far_lifeline.fileno()]
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-c", _START, *map(str, [*ends, *sys.path])],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                pass_fds=ends,
                start_new_session=True,
            )

    @property
    def is_alive(self) -> bool:
        try:
            return bool(self.channel.recv(1, socket.MSG_PEEK))
        except OSError as error:
            return isinstance(error, BlockingIOError)

    def resident_bytes(self) -> int:
        """Watched from outside: past a limit on allocation, a parser may pass off a part as the whole."""
        pid = self._process.pid
        try:
            if sys.platform == "linux":
                return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")
            return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(pid)])) * 1024
        except (OSError, ValueError, subprocess.CalledProcessError):
            return 0

    def kill(self) -> None:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        self.channel.close()
        self._lifeline.close()


class Reserve:
    """The idle workers, which all the runs of a process share."""

    def __init__(self) -> None:
        self.kept_between_runs = 0
        self._idle: list[PageWorker] = []

    def warm_up(self) -> None:
        """Have a worker load the extractor on another core, while this process goes on."""
        if HAS_WORKERS and not self._idle:
            self._idle.append(PageWorker())

    def take(self) -> PageWorker:
        while self._idle:
            if (worker := self._idle.pop()).is_alive:
                return worker
            worker.kill()
        return PageWorker()

    def put_back(self, worker: PageWorker) -> None:
        self._idle.append(worker)

    def trim(self) -> None:
        while len(self._idle) > self.kept_between_runs:
            self._idle.pop(0).kill()


reserve = Reserve()


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
