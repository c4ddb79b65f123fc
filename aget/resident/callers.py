"""Asks the kernel whether a caller is in a sandbox that the resident process is outside."""

import os
import socket
import sys
from pathlib import Path

from aget.errors import AgetError, Code

_NAMESPACES = ("mnt", "net", "user", "pid")


def is_more_confined(channel: socket.socket) -> bool:
    """Namespaces have no order, so a caller in any other one counts, as does one that cannot be seen."""
    if sys.platform != "linux" or not Path("/proc/self/ns").exists():
        return False
    pid = int.from_bytes(channel.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)[:4], sys.byteorder)
    caller, own = Path("/proc", str(pid)), Path("/proc/self")
    try:
        if _surroundings(caller) != _surroundings(own):
            return True
        theirs, ours = _status(caller), _status(own)
    except OSError:
        return True
    # The kernel does not show Landlock's rules, but a normal user must set NoNewPrivs to have any.
    limits = ("NoNewPrivs", "Seccomp", "Seccomp_filters")
    lacks_powers = int(ours["CapEff"], 16) & ~int(theirs["CapEff"], 16)
    return bool(lacks_powers) or any(int(theirs.get(name, 0)) > int(ours.get(name, 0)) for name in limits)


def refusal() -> AgetError:
    return AgetError(
        Code.BACKEND_UNAVAILABLE,
        f"aget's resident process ({os.getpid()}) is not in this command's container or sandbox.",
        "Set AGET_HOME to another folder, or run the command where that process was started.",
    )


def _surroundings(process: Path) -> list[tuple[int, int]]:
    places = [process / "root", *(process / "ns" / kind for kind in _NAMESPACES)]
    return [(stat.st_dev, stat.st_ino) for stat in map(Path.stat, filter(os.path.lexists, places))]


def _status(process: Path) -> dict[str, str]:
    rows = (process / "status").read_bytes().decode("latin-1").split("\n")
    return {name: value for name, _, value in (row.partition(":") for row in rows)}
