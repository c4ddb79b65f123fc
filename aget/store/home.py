"""Where aget keeps its files. Every command asks this first, so it imports little."""

import errno
import functools
import os
import stat


def usual() -> str:
    return os.path.abspath(os.path.expanduser(os.environ.get("AGET_HOME") or "~/.aget"))


@functools.cache
def temporary() -> str:
    """Asked once, since a process may then give its browser another TMPDIR."""
    folder = os.environ.get("TMPDIR") or os.environ.get("TEMP") or "/tmp"
    return os.path.join(os.path.abspath(folder), f"aget-{os.getuid()}" if os.name == "posix" else "aget")


def current() -> str:
    """An agent's sandbox often forbids writing in the home folder. What the user has named always stands."""
    if os.environ.get("AGET_HOME") or _is_writable(usual()):
        return usual()
    return _claimed(temporary())


def notices() -> list[str]:
    """That the store is a temporary one, the first time that anyone asks."""
    if os.environ.get("AGET_HOME") or _is_writable(usual()):
        return []
    try:
        os.close(os.open(os.path.join(current(), "announced"), os.O_CREAT | os.O_EXCL, 0o600))
    except OSError:
        return []
    return [
        f"{usual()} cannot be written, so aget keeps its files in {temporary()}, which the system may clear. "
        "Set AGET_HOME to choose a folder."
    ]


@functools.cache
def _is_writable(folder: str) -> bool:
    """By trying, since `os.access` does not know a sandbox's rules."""
    while not os.path.lexists(folder) and folder != os.path.dirname(folder):
        folder = os.path.dirname(folder)
    probe = os.path.join(folder, f".aget-{os.urandom(6).hex()}.tmp")
    try:
        os.close(os.open(probe, os.O_CREAT | os.O_EXCL, 0o600))
        os.unlink(probe)
    except OSError as error:
        return error.errno in (errno.ENOSPC, errno.EDQUOT)  # A full disk is no reason to move.
    return True


def _claimed(folder: str) -> str:
    """Anyone can make a name in the temporary folder, and wait for logins to be saved there."""
    if not os.path.lexists(folder):
        os.makedirs(folder, mode=0o700, exist_ok=True)
    status = os.lstat(folder)
    is_private = os.name != "posix" or (status.st_uid == os.getuid() and not status.st_mode & 0o077)
    if not stat.S_ISDIR(status.st_mode) or not is_private:
        raise PermissionError(errno.EACCES, "it is not a folder of yours alone", folder)
    return folder
