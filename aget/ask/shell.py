"""Runs one command within its limits of time and output, and leaves none of its processes behind."""

import contextlib
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any, NamedTuple

from aget.ask.config import Settings
from aget.ask.masking.masker import Masker
from aget.ask.sandbox import Sandbox
from aget.errors import usage_error

EXIT_TIMEOUT = 124
PREVIEW_LINES = 10
POLL_SECONDS = 0.01

# Any other variable could hold a secret.
_PASSED_ON = re.compile(
    r"PATH|HOME|USER|LOGNAME|SHELL|LANG|LANGUAGE|LC_[A-Z]+|TZ|EDITOR|VIRTUAL_ENV|CONDA_PREFIX|JAVA_HOME|GOPATH"
    r"|XDG_(?:[A-Z]+_(?:HOME|DIRS?)|CURRENT_DESKTOP|SESSION_TYPE)|SYSTEMROOT|COMSPEC|PATHEXT|USERPROFILE"
)
_QUIET = {"TERM": "dumb", "PAGER": "cat", "GIT_PAGER": "cat", "GIT_OPTIONAL_LOCKS": "0", "NO_COLOR": "1"}


class Outcome(NamedTuple):
    exit_code: int
    stdout: str
    stderr: str

    @property
    def both(self) -> str:
        return (self.stdout + self.stderr).encode(errors="replace").decode()

    @property
    def preview(self) -> str:
        lines = self.both.splitlines()
        return "\n".join(
            [line[:200] for line in lines[:PREVIEW_LINES]] + (["..."] if len(lines) > PREVIEW_LINES else [])
        )


class _Capture:
    def __init__(self, limit: float) -> None:
        self.room = limit
        self.readers: list[threading.Thread] = []

    def read(self, stream: IO[bytes] | None) -> bytearray:
        data = bytearray()

        def drain() -> None:
            while stream and self.room >= 0 and (chunk := os.read(stream.fileno(), 65_536)):
                data.extend(chunk[: int(min(len(chunk), max(0, self.room)))])
                self.room -= len(chunk)

        self.readers.append(threading.Thread(target=drain, daemon=True))
        self.readers[-1].start()
        return data


def run(command: str, settings: Settings, sandbox: Sandbox | None, masker: Masker) -> Outcome:
    if not (shell := shutil.which(settings["shell"])):
        raise usage_error(f"The shell {settings['shell']!r} was not found.", "Choose one: get set shell sh.")
    flags = {"powershell": ["-NoProfile", "-Command"], "pwsh": ["-NoProfile", "-Command"], "cmd": ["/c"]}
    argv = [shell, *flags.get(Path(shell).stem.lower(), ["-c"]), command.replace("\0", "")]
    seconds, capture = (
        settings["command-timeout"] or float("inf"),
        _Capture(settings["max-output"] or float("inf")),
    )
    with tempfile.TemporaryDirectory(prefix="get-", ignore_cleanup_errors=True) as scratch:
        with _started(argv, Path(scratch).resolve(), sandbox, masker) as process:
            deadline, streams = (
                time.monotonic() + seconds,
                [capture.read(process.stdout), capture.read(process.stderr)],
            )
            while process.poll() is None and capture.room >= 0 and time.monotonic() < deadline:
                time.sleep(POLL_SECONDS)
            code = process.poll()
        for reader in capture.readers:
            reader.join(1)
    stdout, stderr = (data.decode(errors="surrogateescape") for data in streams)
    if capture.room < 0:
        return Outcome(
            1, stdout, f"{stderr}\nget: stopped at {settings['max-output']} bytes; see get set max-output.\n"
        )
    if code is None:
        return Outcome(
            EXIT_TIMEOUT,
            stdout,
            f"{stderr}get: stopped after {seconds} seconds; see get set command-timeout.\n",
        )
    return Outcome(code if code >= 0 else 128 - code, stdout, stderr)


@contextlib.contextmanager
def _started(
    argv: list[str], scratch: Path, sandbox: Sandbox | None, masker: Masker
) -> Iterator[subprocess.Popen[bytes]]:
    environment = {name: value for name, value in os.environ.items() if _PASSED_ON.fullmatch(name.upper())}
    options: dict[str, Any] = {
        "stdin": subprocess.DEVNULL,
        "stdout": subprocess.PIPE,
        "stderr": subprocess.PIPE,
    }
    # A new session has no terminal, which the command could otherwise type into.
    options |= {"env": environment | _QUIET | {"TMPDIR": str(scratch)}, "start_new_session": True}
    process = sandbox.start(argv, scratch, options, masker) if sandbox else subprocess.Popen(argv, **options)
    with contextlib.ExitStack() as cleanup:
        if sandbox:
            cleanup.callback(sandbox.end_strays)
        cleanup.callback(process.wait)
        cleanup.callback(process.kill)
        if sys.platform != "win32":
            cleanup.enter_context(_group_killer(process.pid))
        yield process


@contextlib.contextmanager
def _group_killer(group: int) -> Iterator[None]:
    """Kills the process group at the end, and also if get itself is killed, which closes the pipe."""
    script = f"read _ || kill -s KILL -- -{group}"
    with subprocess.Popen(
        ["/bin/sh", "-c", script], stdin=subprocess.PIPE, stderr=subprocess.DEVNULL, start_new_session=True
    ) as watcher:
        try:
            yield
        finally:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(group, signal.SIGKILL)
            watcher.kill()
