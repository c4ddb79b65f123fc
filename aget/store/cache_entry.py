"""One page in the cache: a checksummed record, and beside it the large bodies, which runs link to.

The record names each body by its checksum, so a body that was edited through a run, or replaced by another
process, makes a miss.
"""

import contextlib
import json
import mmap
import os
import zlib
from pathlib import Path
from typing import Any, NamedTuple

from aget.envelope import Json
from aget.extraction.document import Document, Link, OmittedPart
from aget.items import Snapshot, Validity
from aget.store import files
from aget.store.cache_space import ENTRY_SUFFIX, CacheSpace

FORMAT = "aget.cache.v3"
# A smaller body is copied: that costs little, and leaves the file free to edit.
MIN_SHARED_BYTES = 8192

_CHECKSUM_BYTES = 4
# How many cuts of one page, such as that of `--brief`, can be shared at a time.
_VIEWS = 8
_ROLES = ("content", "source", "anchors", "omitted", *(f"view{number}" for number in range(_VIEWS)))


class Stored(NamedTuple):
    snapshot: Snapshot
    validity: Validity


class _Body(NamedTuple):
    text: str
    stamp: files.Stamp
    unread: mmap.mmap | None = None
    """Stands for the text, and outlasts the file's eviction."""


class CacheEntry:
    def __init__(self, space: CacheSpace, key: str) -> None:
        self._space, self._key = space, key
        self._record = f"{space.folder}/{key}{ENTRY_SUFFIX}"
        self._bodies: dict[str, _Body] = {}

    def read(self, content_only: bool = False) -> Stored | None:
        """With `content_only`, the document has no links, and its source can only be written to a run."""
        try:
            data = Path(self._record).read_bytes()
            payload = data[_CHECKSUM_BYTES:]
            if data[:_CHECKSUM_BYTES] != self._checksum(payload):
                return None
            head, _, links = payload.partition(b"\n")
            record = json.loads(head)
            document = Document(self._read_body("content", record["content"])[:-1], **record["document"])
            if record["source"] is not None:
                document.source_html = self._read_body("source", record["source"], skip=content_only)
            document.links = [] if content_only else [Link(*link) for link in json.loads(links)]
            document.omitted = [OmittedPart(*part) for part in document.omitted]
            snapshot = Snapshot(document=document, cached=self, **record["snapshot"])
            return Stored(snapshot, Validity(*record["validity"]))
        except (OSError, ValueError, TypeError, KeyError):
            return None

    def write(self, snapshot: Snapshot, validity: Validity) -> bool:
        """Tells whether the page fits in the cache."""
        document = snapshot.document
        texts = {"content": document.content + "\n", "source": document.source_html}
        record: Json = {
            "validity": validity,
            "snapshot": _fields(snapshot, without=("document", "cached")),
            "document": _fields(document, without=("content", "source_html", "links")),
        }
        encoded = {role: text.encode(errors="replace") for role, text in texts.items() if text}
        large = {role: data for role, data in encoded.items() if len(data) >= MIN_SHARED_BYTES}
        links, sizes = json.dumps(document.links), [len(data) for data in large.values()]
        record |= {role: None if role in large else text for role, text in texts.items()}
        if not self._space.fits([*sizes, 1]):
            self.remove()
            return False
        written: list[int] = []
        try:
            for role, data in large.items():
                stamp = self._keep(role, data, written)
                self._bodies[role] = _Body(texts[role] or "", stamp)
                record[role] = [zlib.crc32(data), *stamp]
            payload = f"{json.dumps(record)}\n{links}".encode()
            written.append(self._write(self._record, self._checksum(payload) + payload)[0])
        finally:
            if written:
                self._space.note_written(self._key, written)
        return True

    def note_use(self) -> None:
        with contextlib.suppress(OSError):
            os.utime(self._record)

    def remove(self) -> None:
        for path in (self._record, *map(self._path, _ROLES)):
            files.remove(path)

    def place(self, role: str, path: Path, text: str) -> None:
        """Write a file of a run, as a link to the cache's copy where that can be done."""
        if (body := self._bodies.get(role)) and body.text == text:
            if not files.link(self._path(role), path, body.stamp):
                data = memoryview(body.unread) if body.unread else text.encode(errors="replace")
                files.write_stamped(path, data)
        elif not self._link_derived(role, path, encoded := text.encode(errors="replace")):
            files.write_bytes(path, encoded)

    def _link_derived(self, role: str, path: Path, data: bytes) -> bool:
        """A file that is made from the page joins the entry when a run first needs it."""
        if len(data) < MIN_SHARED_BYTES or role in ("content", "source"):
            return False
        role += str(zlib.crc32(data) % _VIEWS) if role == "view" else ""
        written: list[int] = []
        try:
            sizes = [files.stamp_of(self._record)[0], *(body.stamp[0] for body in self._bodies.values())]
            if not self._space.fits([*sizes, len(data)]):
                return False
            stamp = self._keep(role, data, written)
            if written:
                self._space.note_written(self._key, written)
        except OSError:
            return False
        return files.link(self._path(role), path, stamp)

    def _keep(self, role: str, data: bytes, written: list[int]) -> files.Stamp:
        """An unchanged body stays the same file, so that old and new runs share it."""
        path = self._path(role)
        with contextlib.suppress(OSError):
            if (stamp := files.stamp_of(path))[0] == len(data) and Path(path).read_bytes() == data:
                return stamp
        written.append(len(data))
        return self._write(path, data, files.SHARED)

    def _write(self, path: str, data: bytes, mode: int = 0o600) -> files.Stamp:
        """Checksums tell a part from the whole, so only a file that exists needs a rename."""
        try:
            return files.create(path, data, mode)
        except (FileExistsError, FileNotFoundError):
            files.make_folder(self._space.folder)
            return files.write_stamped(path, data, mode)
        except OSError:
            files.remove(path)
            raise

    def _read_body(self, role: str, recorded: str | list[int], skip: bool = False) -> str:
        if isinstance(recorded, str):
            return recorded
        with open(self._path(role), "rb", 0) as file:  # noqa: PTH123
            stamp = files.stamp_of(file.fileno())
            if skip and list(stamp) == recorded[1:]:
                self._bodies[role] = _Body("", stamp, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
                return ""
            data = file.read()
        if (zlib.crc32(data), len(data)) != (recorded[0], recorded[1]):
            raise ValueError("the body has changed")
        self._bodies[role] = _Body(data.decode(), stamp)
        return self._bodies[role].text

    def _path(self, role: str) -> str:
        return f"{self._space.folder}/{self._key}.{role}"

    def _checksum(self, payload: bytes) -> bytes:
        return zlib.crc32(payload, zlib.crc32(f"{FORMAT} {self._key}".encode())).to_bytes(_CHECKSUM_BYTES)


def _fields(value: Any, without: tuple[str, ...]) -> Json:
    return {name: field for name, field in vars(value).items() if name not in without}
