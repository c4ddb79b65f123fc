"""The messages between aget's processes. A warm command loads this, so it imports little.

A message is one line of JSON. If it has a `size`, that many bytes follow it. A parent sends `call` and
`cancel`, and its child sends `progress` and `reply`, each with the call's number. Only between those two
are the bytes a pickle. The resident process's socket carries the JSON alone.
"""

import json

TYPE_CHECKING = False  # Without importing `typing`.
if TYPE_CHECKING:
    from collections.abc import Callable

    from aget.envelope import Json

READ_BYTES = 1 << 18


def encode(message: "Json", body: bytes = b"") -> bytes:
    return json.dumps((message | {"size": len(body)}) if body else message).encode() + b"\n" + body


class Channel:
    """One end of a socket or of a pair of pipes. It raises ConnectionError once the other end has gone."""

    def __init__(self, read: "Callable[[int], bytes]", write: "Callable[[memoryview], int]") -> None:
        self._read, self._write = read, write
        self.unread = bytearray()

    def send(self, message: "Json", body: bytes = b"") -> None:
        rest = memoryview(encode(message, body))
        while rest:
            rest = rest[self._write(rest) :]

    def receive(self) -> "Json":
        """The bytes that follow the line are under `body`."""
        searched = 0
        while (end := self.unread.find(b"\n", searched)) < 0:
            searched = len(self.unread)
            self._read_more()
        message: Json = json.loads(self.unread[:end])
        del self.unread[: end + 1]
        if size := message.pop("size", 0):
            while len(self.unread) < size:
                self._read_more()
            message["body"] = self.unread[:size]
            del self.unread[:size]
        return message

    def _read_more(self) -> None:
        if not (more := self._read(READ_BYTES)):
            raise ConnectionResetError
        self.unread += more
