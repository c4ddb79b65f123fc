"""Landlock, the kernel's rules for files. Unlike a mount namespace, it leaves the mounts as they are."""

import contextlib
import ctypes
import os
import stat
import struct
from collections.abc import Iterator
from pathlib import Path

# The same numbers on every architecture that get supports.
_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_PATH_BENEATH = _ASK_VERSION = 1
_WRITE_FILE, _READ_FILE, _TRUNCATE = 1 << 1, 1 << 2, 1 << 14
# Removing and making entries of every kind.
_CHANGE_FOLDER = sum(1 << bit for bit in range(4, 13))
_MAKE_DEVICE = 1 << 6 | 1 << 11
_REFER = 1 << 13
_SCOPE_SIGNAL = 1 << 1
SCOPES_SIGNALS_FROM = 6

_HARMLESS_DEVICES = ("null", "zero", "full", "random", "urandom")

libc = ctypes.CDLL(None, use_errno=True)


def version() -> int:
    """0 where the kernel lacks Landlock or has it turned off."""
    return max(0, int(libc.syscall(_CREATE_RULESET, None, ctypes.c_size_t(0), _ASK_VERSION)))


@contextlib.contextmanager
def ruleset(scratch: Path, secrets: set[Path]) -> Iterator[int]:
    abi = version()
    writing = _WRITE_FILE | (_TRUNCATE if abi >= 3 else 0)
    handled = _READ_FILE | writing | _CHANGE_FOLDER | (_REFER if abi >= 2 else 0)
    attributes = struct.pack("QQQ", handled, 0, _SCOPE_SIGNAL if abi >= SCOPES_SIGNALS_FROM else 0)
    rules = checked(libc.syscall(_CREATE_RULESET, attributes, ctypes.c_size_t(len(attributes)), 0))
    try:
        # A disk's device would give away every file on it.
        for path in _all_but({*secrets, Path("/dev")}):
            _allow(rules, path, _READ_FILE)
        for name in _HARMLESS_DEVICES:
            _allow(rules, Path("/dev", name), _READ_FILE | (writing if name == "null" else 0))
        if Path("/dev/shm") not in {parent for secret in secrets for parent in secret.parents}:
            _allow(rules, Path("/dev/shm"), _READ_FILE)
        _allow(rules, scratch, handled & ~_MAKE_DEVICE)
        yield rules
    finally:
        os.close(rules)


def enter(rules: int) -> None:
    checked(libc.syscall(_RESTRICT_SELF, rules, 0))


def checked(result: int) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return result


def _all_but(hidden: set[Path]) -> Iterator[Path]:
    """Landlock can only allow. So this names everything that lies beside the way to a hidden path."""
    on_the_way = {parent for path in hidden for parent in path.parents}
    for folder in on_the_way:
        if hidden.isdisjoint([folder, *folder.parents]):
            with contextlib.suppress(OSError):
                yield from (
                    entry for entry in folder.iterdir() if entry not in hidden and entry not in on_the_way
                )


def _allow(rules: int, path: Path, access: int) -> None:
    try:
        opened = os.open(path, os.O_PATH | os.O_NOFOLLOW)
    except OSError:
        return  # It has gone, or is out of this user's reach anyway.
    try:
        if not stat.S_ISLNK(os.fstat(opened).st_mode):  # A link is judged by where it leads.
            libc.syscall(_ADD_RULE, rules, _PATH_BENEATH, struct.pack("=Qi", access, opened), 0)
    finally:
        os.close(opened)
