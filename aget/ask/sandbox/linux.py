"""Landlock for files and other processes, seccomp for the rest, and no capability but reading.

Namespaces are left alone: in a user namespace, `ps` and `ls -l` show other users as "nobody".
"""

import contextlib
import os
import platform
import resource
import signal
import struct
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any

from aget.ask.masking.masker import Masker
from aget.ask.sandbox import landlock, secrets
from aget.ask.sandbox.landlock import checked, libc
from aget.ask.sandbox.unavailable import Unavailable

MAX_SCRATCH_FILE_BYTES = 1024**3

_SET_CHILD_SUBREAPER, _SET_NO_NEW_PRIVILEGES = 36, 38
_CAPABILITY_VERSION = 0x20080522
_READ_ANY_FILE = 1 << 2


class LinuxSandbox:
    def __init__(self, allow_network: bool) -> None:
        if platform.machine() not in ("x86_64", "aarch64"):
            raise Unavailable("it needs a 64-bit x86 or Arm processor")
        if not (version := landlock.version()):
            raise Unavailable("this kernel has no Landlock; it needs Linux 5.13 or later")
        try:
            from aget.ask.sandbox import opens, syscalls
        except (ImportError, RuntimeError, OSError):
            raise Unavailable("libseccomp is not installed") from None
        self.name = f"Landlock (version {version}) and seccomp"
        self._watcher = opens.OpenWatcher
        self._filter = syscalls.build(allow_network, version >= landlock.SCOPES_SIGNALS_FROM)

    def start(
        self, argv: list[str], scratch: Path, options: dict[str, Any], masker: Masker
    ) -> subprocess.Popen[bytes]:
        # Orphans then become this process's children, and can be found.
        checked(libc.prctl(_SET_CHILD_SUBREAPER, 1, 0, 0, 0))
        hidden = secrets.paths()
        watcher = self._watcher(masker.copy_of, hidden)
        with contextlib.closing(watcher), landlock.ruleset(scratch, hidden) as rules:
            return subprocess.Popen(argv, preexec_fn=lambda: self._enter(rules, watcher.enter), **options)

    def end_strays(self) -> None:
        while children := _children():
            for child in children:
                with contextlib.suppress(ProcessLookupError, ChildProcessError):
                    os.kill(child, signal.SIGKILL)
                    os.waitpid(child, 0)

    def _enter(self, rules: int, be_watched: Callable[[], None]) -> None:
        """In the child. If any step fails, the command does not start."""
        size = resource.getrlimit(resource.RLIMIT_FSIZE)[1]
        size = MAX_SCRATCH_FILE_BYTES if size == resource.RLIM_INFINITY else min(size, MAX_SCRATCH_FILE_BYTES)
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with contextlib.suppress(
            OSError
        ):  # If memory runs out, the kernel ends this and not the user's work.
            Path("/proc/self/oom_score_adj").write_text("1000")
        checked(libc.prctl(_SET_NO_NEW_PRIVILEGES, 1, 0, 0, 0))
        # With no new privileges, not even root gets the others back when it runs a program.
        permitted = int(Path("/proc/self/status").read_text().partition("CapPrm:")[2].split()[0], 16)
        kept = permitted & _READ_ANY_FILE
        checked(
            libc.capset(struct.pack("Ii", _CAPABILITY_VERSION, 0), struct.pack("6I", kept, kept, 0, 0, 0, 0))
        )
        landlock.enter(rules)
        be_watched()
        self._filter.load()


def _children() -> list[int]:
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError, IndexError):
            if int((process / "stat").read_bytes().rpartition(b")")[2].split()[1]) == os.getpid():
                found.append(int(process.name))
    return found
