"""The files of a pending login, through which the commands talk to the window's process.

Only the user can reach these files, whereas a debugging port would be open to every account.
"""

import contextlib
import dataclasses
import json
import os
import shutil
import signal
import time
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock, Timeout

from aget.envelope import Json
from aget.errors import AgetError, Code, usage_error
from aget.logins.imports.domains import Findings
from aget.sessions import store
from aget.sessions.model import Cookie, Storage
from aget.store import files

ANSWER_SECONDS = 30
POLL_SECONDS = 0.05


class Pending:
    def __init__(self, name: str) -> None:
        store.path_of(name)
        self._name = name
        self._record = files.home() / "tmp" / f"login-{name}.json"
        self._folder = self._record.with_suffix(".d")
        self._state = self._folder / "state.json"
        self._pid = self._folder / "pid"
        # Held for the life of the window's process. Unlike a process id, it cannot outlive a restart.
        self._lock = FileLock(self._folder / "lock", timeout=0, mode=0o600)
        self.own_profile = self._folder / "profile"
        self.collect_request = self._folder / "collect"

    def create(self, described: Json) -> None:
        files.make_folder(self._record.parent)
        try:
            with open(self._record, "x", opener=files.private) as file:
                json.dump({"version": 1, **described}, file)
        except FileExistsError:
            retry = f"Run aget session login finish {self._name}, or cancel."
            raise usage_error(f"The login {self._name!r} is pending already.", retry) from None
        self.remove_files()
        files.make_folder(self._folder)

    def place_profile(self, folder: Path) -> None:
        """Keep the window's own profile elsewhere, for a browser that may not use aget's folders."""
        self.own_profile.symlink_to(folder)
        files.make_folder(folder)

    def exists(self) -> bool:
        return self._record.exists()

    def require(self) -> None:
        if not self.exists():
            retry = f"Begin with aget session login start {self._name} --url URL."
            raise AgetError(Code.REQUIRES_USER_ACTION, f"No login {self._name!r} is pending.", retry)

    def domains(self) -> list[str]:
        self.require()
        try:
            return list(map(str, files.read_object(self._record)["allowed_domains"]))
        except (ValueError, LookupError, TypeError):
            retry = f"Run aget session login cancel {self._name}."
            raise AgetError(Code.IO, f"The file {self._record} is damaged.", retry) from None

    def claim(self) -> None:
        """Make this process the window's."""
        self._lock.acquire(timeout=ANSWER_SECONDS)
        files.write_text(self._pid, str(os.getpid()))

    def is_open(self) -> bool:
        if not self._folder.exists():
            return False
        try:
            with self._lock:
                return False
        except Timeout:
            return True

    def publish(self, found: Findings) -> None:
        files.write_json(self._state, dataclasses.asdict(found))

    def collect(self) -> Findings:
        """What the window holds now, or held last."""
        if self.is_open():
            self.collect_request.touch(0o600)
            if not _wait_for(lambda: not self.collect_request.exists() or not self.is_open()):
                raise AgetError(Code.TIMEOUT, "The login window does not answer.", "Close it, then finish.")
        if not self._state.exists():
            return Findings()
        state = files.read_object(self._state)
        return Findings([Cookie(**c) for c in state["cookies"]], [Storage(**s) for s in state["origins"]])

    def end(self) -> None:
        """The window closes once its record is gone."""
        self._record.unlink(missing_ok=True)
        if not _wait_for(lambda: not self.is_open()):
            with contextlib.suppress(OSError):
                os.kill(int(self._pid.read_text()), signal.SIGTERM)
            _wait_for(lambda: not self.is_open())
        self.remove_files()

    def remove_files(self) -> None:
        if self.own_profile.is_symlink():
            shutil.rmtree(self.own_profile.readlink(), ignore_errors=True)
        shutil.rmtree(self._folder, ignore_errors=True)


def _wait_for(condition: Callable[[], bool]) -> bool:
    deadline = time.monotonic() + ANSWER_SECONDS
    while not (holds := condition()) and time.monotonic() < deadline:
        time.sleep(POLL_SECONDS)
    return holds
