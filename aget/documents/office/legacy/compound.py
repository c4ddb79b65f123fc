"""The container of older Microsoft files, which holds named streams."""

import contextlib
import io
import struct
from collections.abc import Iterator

import olefile

from aget.errors import damaged_file

_DAMAGE = (OSError, TypeError, ValueError, OverflowError, IndexError, struct.error)


def stream_names(data: bytes) -> set[str]:
    """In lower case, and without those of embedded files."""
    if not data.startswith(olefile.MAGIC):
        return set()
    try:
        return {path[0].lower() for path in olefile.OleFileIO(io.BytesIO(data)).listdir() if len(path) == 1}
    except _DAMAGE:
        raise damaged_file("file") from None


@contextlib.contextmanager
def streams(data: bytes, *names: str) -> Iterator[list[bytes]]:
    """A missing stream is empty. Within the block, an offset that points outside its stream means damage."""
    try:
        file = olefile.OleFileIO(io.BytesIO(data))
        sizes = {name: file.get_size(name) for name in names if file.exists(name)}
        if any(size > len(data) for size in sizes.values()):
            raise damaged_file("file")
        found = {name: file.openstream(name).read() for name in sizes}
    except _DAMAGE:
        raise damaged_file("file") from None
    if any(len(found[name]) < size for name, size in sizes.items()):
        raise damaged_file("file")
    try:
        yield [found.get(name, b"") for name in names]
    except (struct.error, LookupError, RecursionError):
        raise damaged_file("file") from None
