"""Copies a Chrome profile's localStorage, and lists its origins, which the DevTools protocol cannot.

The store is LevelDB or SQLite. Only keys are read here, deleted ones too; Chrome then says what they hold.
"""

import re
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path

import cramjam

from aget.logins.imports import copies

_FOLDER = "Local Storage/leveldb"
_DATABASE = "LocalStorage"
# The key of an embedded site's storage goes on after the slash.
_STORAGE_KEY = re.compile(r"(https?://[\w.:\[\]-]+)/")
_ITEM_KEY = re.compile(rb"_(https?://[\w.:\[\]-]+)\x00")
_FOOTER_BYTES = 48
_SNAPPY = 1


def is_sqlite(profile: Path) -> bool:
    """Chrome leaves one store behind when it changes to the other."""

    def last_written(pattern: str) -> float:
        return max(copies.versions(profile, pattern).values(), default=(0, 0))[0]

    return last_written(f"{_DATABASE}*") > last_written(f"{_FOLDER}/*")


def copy_sqlite(profile: Path, target: Path) -> list[str]:
    query = "SELECT CAST(storage_key AS TEXT) FROM maps WHERE row_id IN (SELECT map_id FROM map_entries)"
    with copies.database(profile / _DATABASE, target) as database:
        return sorted(own[1] for (key,) in database.execute(query) if (own := _STORAGE_KEY.fullmatch(key)))


def copy_leveldb(profile: Path, target: Path) -> list[str]:
    copies.copy_files(profile / _FOLDER, "*", target / _FOLDER)
    texts = [log.read_bytes() for log in (target / _FOLDER).glob("*.log")]
    for table in (target / _FOLDER).glob("*.ldb"):
        try:
            texts += _keys(table.read_bytes())
        except (IndexError, cramjam.DecompressionError):
            continue  # One that Chrome is still writing; its keys are in the older files too.
    return sorted({origin.decode() for text in texts for origin in _ITEM_KEY.findall(text)})


def _keys(table: bytes) -> Iterator[bytes]:
    footer = BytesIO(table[-_FOOTER_BYTES:])
    _varint(footer), _varint(footer)  # The place of the filters comes before that of the index.
    for _, place in _block(table, footer):
        yield from (key for key, _ in _block(table, BytesIO(place)))


def _block(table: bytes, place: BytesIO) -> Iterator[tuple[bytes, bytes]]:
    start, size = _varint(place), _varint(place)
    data = table[start : start + size]
    if table[start + size] == _SNAPPY:
        data = bytes(cramjam.snappy.decompress_raw(data))
    end = len(data) - 4 * (int.from_bytes(data[-4:], "little") + 1)
    entries, key = BytesIO(data), b""
    while entries.tell() < end:
        shared, own, value_size = _varint(entries), _varint(entries), _varint(entries)
        key = key[:shared] + entries.read(own)
        yield key, entries.read(value_size)


def _varint(stream: BytesIO) -> int:
    byte = stream.read(1)[0]
    return byte if byte < 0x80 else (byte & 0x7F) | _varint(stream) << 7
