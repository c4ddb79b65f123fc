"""Where the cache keeps a stored page.

`KEY.page` has a line that says how long the page is valid, and then the page's small parts. Each large part
is a read-only file beside it, which runs link to. Checksums lead from that line to the record, and from there
to the other parts. So a part that was edited through a run, or replaced by another process, makes a miss.
"""

import contextlib
import json
import os
import zlib
from pathlib import Path

from aget.items import Snapshot, StoredFile, Validity
from aget.store import files, record
from aget.store.cache_space import ENTRY_SUFFIX, CacheSpace

FORMAT = "aget.cache.v4"
# A run gets its own copy of a smaller part. That costs little, and leaves the file free to edit.
MIN_SHARED_BYTES = 8192

_CHECKSUM_BYTES = 4


class CacheEntry:
    def __init__(self, space: CacheSpace, key: str) -> None:
        self._space, self._key = space, key
        self._stem = f"{space.folder}/{key}"
        self._path = self._stem + ENTRY_SUFFIX

    def read(self, options_key: str, with_links: bool) -> tuple[Snapshot, Validity] | None:
        try:
            data = Path(self._path).read_bytes()
        except OSError:
            return None
        line, _, rest = data[_CHECKSUM_BYTES:].partition(b"\n")
        if data[:_CHECKSUM_BYTES] != self._checksum(line):
            return None
        validity, record_checksum, sizes = json.loads(line)
        small = {}
        for part, size in sizes.items():
            small[part], rest = StoredFile(rest[:size], zlib.crc32(rest[:size])), rest[size:]
        snapshot = record.decode(
            lambda part: small.get(part) or record.read_file(f"{self._stem}.{part}", is_shared=True),
            options_key,
            with_links,
        )
        if not snapshot or snapshot.files["record"].checksum != record_checksum:
            return None
        return snapshot, Validity(*validity)

    def write(self, parts: dict[str, StoredFile], validity: Validity) -> None:
        """Each large part learns of its shared copy. A page that is larger than the cache is not stored."""
        small = {part: file.data for part, file in parts.items() if len(file.data) < MIN_SHARED_BYTES}
        large = {part: file for part, file in parts.items() if part not in small}
        sizes = {part: len(data) for part, data in small.items()}
        line = json.dumps([validity, parts["record"].checksum, sizes]).encode()
        entry = b"".join([self._checksum(line), line, b"\n", *small.values()])
        if not self._space.fits([len(entry), *(len(file.data) for file in large.values())]):
            self.remove()
            return
        written: list[int] = []
        try:
            for part, file in large.items():
                path = f"{self._stem}.{part}"
                # An unchanged part stays the same file, so that old and new runs share it.
                if not (stamp := _stamp_if_equal(path, file.data)):
                    stamp = self._write(path, file.data, files.SHARED)
                    written.append(len(file.data))
                file.shared = path, stamp
            self._write(self._path, entry)
            written.append(len(entry))
        finally:
            if written:
                self._space.note_written(self._key, written)

    def note_use(self) -> None:
        with contextlib.suppress(OSError):
            os.utime(self._path)

    def remove(self) -> None:
        for path in (self._path, *(f"{self._stem}.{part}" for part in record.PARTS)):
            files.remove(path)

    def _write(self, path: str, data: bytes, mode: int = 0o600) -> files.Stamp:
        """Checksums show a half-written file, so it needs no rename, which costs twice as much."""
        files.remove(path)
        try:
            return files.create(path, data, mode)
        except (FileExistsError, FileNotFoundError):  # Another writer was first, or there is no folder yet.
            files.make_folder(self._space.folder)
            return files.write_stamped(path, data, mode)
        except OSError:
            files.remove(path)
            raise

    def _checksum(self, line: bytes) -> bytes:
        return zlib.crc32(line, zlib.crc32(f"{FORMAT} {self._key}".encode())).to_bytes(_CHECKSUM_BYTES)


def _stamp_if_equal(path: str, data: bytes) -> files.Stamp | None:
    with contextlib.suppress(OSError):
        if (stamp := files.stamp_of(path))[0] == len(data) and Path(path).read_bytes() == data:
            return stamp
    return None
