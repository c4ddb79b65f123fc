"""The container of older Microsoft files, which holds named streams."""

import contextlib
import io
import struct
from collections.abc import Iterator

import olefile

from aget.errors import damaged_file

# The stream that marks each kind of file, in any case.
_KINDS = {"WordDocument": "doc", "PowerPoint Document": "ppt", "Workbook": "xlsx", "Book": "xlsx"}
_FAULTS = (OSError, TypeError, ValueError, OverflowError, IndexError, struct.error)


def kind_of(data: bytes) -> str | None:
    try:
        file = olefile.OleFileIO(io.BytesIO(data))
    except _FAULTS:
        return None
    return next((kind for name, kind in _KINDS.items() if file.exists(name)), None)


@contextlib.contextmanager
def streams(data: bytes, *names: str) -> Iterator[list[bytes]]:
    """A missing stream is empty. Within the block, an offset that points outside its stream means damage."""
    try:
        file = olefile.OleFileIO(io.BytesIO(data))
        sizes = {name: file.get_size(name) for name in names if file.exists(name)}
        if any(size > len(data) for size in sizes.values()):
            raise damaged_file("file")
        found = {name: file.openstream(name).read() for name in sizes}
    except _FAULTS:
        raise damaged_file("file") from None
    if any(len(found[name]) < size for name, size in sizes.items()):
        raise damaged_file("file")
    try:
        yield [found.get(name, b"") for name in names]
    except (struct.error, LookupError, RecursionError):
        raise damaged_file("file") from None
