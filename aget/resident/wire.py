"""The private socket, and the lines of JSON that cross it. Warm commands load this, so it imports little."""

import json
import os
import socket
import sys

import aget
from aget.resident.address import socket_path

TYPE_CHECKING = False  # Without importing `typing`.
if TYPE_CHECKING:
    from collections.abc import Callable

    from aget.envelope import Json

# macOS allows 104 bytes, and Linux 108.
MAX_SOCKET_PATH = 100
# Well above the largest page, written as JSON.
MAX_MESSAGE_BYTES = 1 << 30


class SocketLine:
    """One end of a connection. The two ends take turns, so a read never holds part of the next message."""

    def __init__(self, channel: socket.socket) -> None:
        self.channel = channel
        self._unread = bytearray()

    def send(self, message: "Json") -> None:
        self.channel.sendall(encode(message))

    def receive(self) -> "Json":
        searched = 0
        while (end := self._unread.find(b"\n", searched)) < 0:
            searched = len(self._unread)
            if not (more := self.channel.recv(1 << 16)):
                raise ConnectionResetError
            self._unread += more
        message: Json = json.loads(self._unread[:end])
        del self._unread[: end + 1]
        return message


def encode(message: "Json") -> bytes:
    return json.dumps(message).encode() + b"\n"


def connect(patience: float) -> "tuple[SocketLine, Json]":
    """The line and the resident's greeting. Raises OSError unless a process of this user answers."""
    channel = socket.socket(socket.AF_UNIX)
    try:
        channel.settimeout(patience)
        by_short_path(channel.connect, socket_path())
        if not is_own_user(channel):
            raise PermissionError("The socket is another user's.")
        greeting = (line := SocketLine(channel)).receive()
    except (OSError, ValueError) as error:
        channel.close()
        raise ConnectionError(error) from None
    channel.settimeout(None)
    return line, greeting


def by_short_path(use: "Callable[[str], None]", path: str) -> None:
    """A socket's address is short. A longer one is reached through a link that lasts for this call."""
    if len(os.fsencode(path)) <= MAX_SOCKET_PATH:
        return use(path)
    folder, name = os.path.split(os.path.abspath(path))
    os.symlink(folder, link := f"/tmp/aget-{os.urandom(12).hex()}")
    try:
        return use(f"{link}/{name}")
    finally:
        os.unlink(link)


def is_own_user(channel: socket.socket) -> bool:
    """Asks the kernel. The user is the second number both in Linux's `ucred` and in BSD's `xucred`."""
    level, option = (socket.SOL_SOCKET, socket.SO_PEERCRED) if sys.platform == "linux" else (0, 1)
    return int.from_bytes(channel.getsockopt(level, option, 128)[4:8], sys.byteorder) == os.geteuid()


def installation() -> str:
    """Differs for another version, another copy, and the same version installed again."""
    return f"{aget.__version__} {sys.prefix} {aget.__file__} {os.stat(aget.__file__).st_mtime_ns}"


def confinement() -> list[str]:
    """A process in a container or sandbox sees other files and another network."""
    try:
        spaces = [os.readlink(f"/proc/self/ns/{kind}") for kind in ("mnt", "net", "user")]
        with open("/proc/self/status", encoding="ascii", errors="replace") as status:
            return spaces + [
                row for row in status if row.startswith(("Gid", "Groups", "NoNewPrivs", "Seccomp"))
            ]
    except OSError:
        return []
