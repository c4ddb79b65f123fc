"""Sees each file that a command opens, and can hand it a copy instead. See seccomp_unotify(2).

This guards against a model's ordinary commands, not against a program that races to change a path. What a
command may open at all is still decided by Landlock.
"""

import contextlib
import ctypes
import fcntl
import os
import re
import select
import socket
import struct
import threading
from collections.abc import Callable
from pathlib import Path

import pyseccomp

from aget.ask.sandbox.landlock import libc

_RECEIVE, _SEND, _ADD_DESCRIPTOR = 0xC0502100, 0xC0182101, 0x40182103
_NOTICE = struct.Struct("QIIiIQ6Q")
_CONTINUE = _SET_FILTER = 1
_NEW_LISTENER = 1 << 3
_CURRENT_FOLDER = -100
_MAX_PATH_BYTES = 4096
_OPENAT = pyseccomp.resolve_syscall(pyseccomp.Arch.NATIVE, "openat")
_SECCOMP = pyseccomp.resolve_syscall(pyseccomp.Arch.NATIVE, "seccomp")
_ITS_OWN = re.compile(r"/proc/(self|thread-self)(?=/)")


class OpenWatcher:
    """`copy_of` gets a file's real path and the one that was asked for."""

    def __init__(self, copy_of: Callable[[str, str], bytes | None], hidden: set[Path]) -> None:
        self._copy_of = copy_of
        self._hidden = tuple(f"{path}/" for path in hidden)
        self._filter = _filter()
        self._near, self._far = socket.socketpair()
        threading.Thread(target=self._serve, daemon=True).start()

    def enter(self) -> None:
        """In the child. The kernel allows one such watcher, so this fails where a container has its own."""
        code = ctypes.create_string_buffer(self._filter, len(self._filter))
        program = struct.pack("HP", len(code) // 8, ctypes.addressof(code))
        if (listener := libc.syscall(_SECCOMP, _SET_FILTER, _NEW_LISTENER, program)) >= 0:
            socket.send_fds(self._far, [b"."], [listener])

    def close(self) -> None:
        """Once the child has started. The thread ends with the command's last process."""
        self._far.close()

    def _serve(self) -> None:
        with self._near:
            listeners = socket.recv_fds(self._near, 1, 1)[1]
        for listener in listeners:
            try:
                (waiting := select.poll()).register(listener, select.POLLIN)
                while waiting.poll()[0][1] & (select.POLLIN | select.POLLERR):
                    with contextlib.suppress(FileNotFoundError, ProcessLookupError):  # It was interrupted.
                        self._answer(listener)
            finally:
                os.close(listener)  # After a fault here, the command can open nothing more.

    def _answer(self, listener: int) -> None:
        number, pid, _, call, _, _, *arguments = _NOTICE.unpack(
            fcntl.ioctl(listener, _RECEIVE, bytes(_NOTICE.size))
        )
        folder, address, flags = arguments[:3] if call == _OPENAT else (_CURRENT_FOLDER, *arguments[:2])
        try:
            asked = _text_at(pid, address)
            path = _real_path(pid, ctypes.c_int(folder).value, asked)
        except OSError:  # The kernel will say what is wrong with the path.
            copy = None
        else:
            copy = None if f"{path}/".startswith(self._hidden) else self._copy_of(path, asked)
        if copy is None:
            fcntl.ioctl(listener, _SEND, struct.pack("QqiI", number, 0, 0, _CONTINUE))
            return
        with os.fdopen(os.memfd_create("masked"), "w+b") as file:
            file.write(copy)
            file.seek(0)
            request = bytearray(struct.pack("QIIII", number, 0, file.fileno(), 0, flags & os.O_CLOEXEC))
            descriptor = fcntl.ioctl(listener, _ADD_DESCRIPTOR, request)
        fcntl.ioctl(listener, _SEND, struct.pack("QqiI", number, descriptor, 0, 0))


def _filter() -> bytes:
    """As code for the kernel, since pyseccomp does not give out the descriptor to listen on."""
    rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
    for name, flags in (("open", 1), ("openat", 2)):
        only_reads = pyseccomp.Arg(flags, pyseccomp.MASKED_EQ, os.O_ACCMODE | os.O_DIRECTORY | os.O_PATH, 0)
        with contextlib.suppress(OSError):  # This architecture has no such call, or libseccomp is too old.
            rules.add_rule(pyseccomp.NOTIFY, name, only_reads)
    with os.fdopen(os.memfd_create("filter"), "w+b") as file:
        rules.export_bpf(file)
        file.seek(0)
        return file.read()


def _text_at(pid: int, address: int) -> str:
    memory = os.open(f"/proc/{pid}/mem", os.O_RDONLY)
    try:
        return os.fsdecode(os.pread(memory, _MAX_PATH_BYTES, address).partition(b"\0")[0])
    finally:
        os.close(memory)


def _real_path(pid: int, folder: int, asked: str) -> str:
    if asked.startswith("/dev/") and not asked.startswith("/dev/shm/"):
        raise OSError("Here /dev/stdin would be get's own.")
    base = f"/proc/{pid}/cwd" if folder == _CURRENT_FOLDER else f"/proc/{pid}/fd/{folder}"
    whole = _ITS_OWN.sub(f"/proc/{pid}", asked, 1) if asked.startswith("/") else f"{base}/{asked}"
    found = os.open(whole, os.O_PATH)
    try:
        return os.readlink(f"/proc/self/fd/{found}")  # noqa: PTH115
    finally:
        os.close(found)
