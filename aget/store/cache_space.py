"""Keeps the cache's folder under its size limit, without locks.

The length of the file `usage` is the count of blocks in use, so a writer adds to it with one atomic append.
It errs high, because replaced files are counted twice. The folder is listed only when the count passes the
limit, and then a tenth is freed, so the cost for each stored page does not grow with the cache.
"""

import contextlib
import os
import re
import time
from collections import defaultdict
from collections.abc import Iterator

from aget.envelope import Json
from aget.errors import AgetError, usage_error
from aget.jobs import units
from aget.store import files

LIMIT_VARIABLE = "AGET_CACHE_MAX_SIZE"
DEFAULT_LIMIT = "1GB"
ENTRY_SUFFIX = ".page"

_BLOCK = 4096
_KEPT_SHARE = 0.9
_ABANDONED_AFTER_SECONDS = 3600
# Release 0.3 left `anchors` and `view` files, which must be evicted too.
_OWN_FILE = r"[0-9a-f]{16}\.(?:page|record|content|source|omitted|anchors|view\d)|\.aget-[0-9a-f]+\.tmp"


class CacheSpace:
    def __init__(self) -> None:
        self.folder = files.home() / "cache"
        self._usage = f"{self.folder}/usage"
        try:
            self.limit = units.parse_size(os.environ.get(LIMIT_VARIABLE) or DEFAULT_LIMIT)
        except AgetError as error:
            raise usage_error(f"{LIMIT_VARIABLE}: {error.message}", "Set it to a size such as 2GB.") from None

    def fits(self, sizes: list[int]) -> bool:
        return sum(map(_blocks, sizes)) <= self.limit // _BLOCK

    def note_written(self, key: str, sizes: list[int]) -> None:
        """Count new files of an entry, and evict others if that passes the limit."""
        added = sum(map(_blocks, sizes))
        used = files.append(self._usage, bytes(added))
        # If the count is new, the folder may hold files that it does not include.
        if used == added or used > self.limit // _BLOCK:
            with contextlib.suppress(FileNotFoundError):  # The cache was deleted meanwhile.
                self._evict(newest=key)

    def describe(self) -> Json:
        found = list(self._files())
        return {
            "path": str(self.folder),
            "entries": sum(name.endswith(ENTRY_SUFFIX) for name, _ in found),
            "size_bytes": sum(status.st_size for _, status in found),
            "shared_bytes": sum(status.st_size for _, status in found if status.st_nlink > 1),
            "max_bytes": self.limit,
        }

    def clear(self) -> Json:
        entries = freed = 0
        files.remove(self._usage)
        for name, status in self._files():
            with contextlib.suppress(FileNotFoundError):
                (self.folder / name).unlink()
                entries += name.endswith(ENTRY_SUFFIX)
                freed += status.st_size if status.st_nlink == 1 else 0
        return {"path": str(self.folder), "removed_entries": entries, "freed_bytes": freed}

    def _evict(self, newest: str) -> None:
        limit = self.limit // _BLOCK
        goal = int(limit * _KEPT_SHARE)
        # Lowered first, so that other writers go on instead of doing the same work.
        assumed = min(goal, files.stamp_of(self._usage)[0])
        os.truncate(self._usage, assumed)
        entries: dict[str, list[tuple[int, str, int]]] = defaultdict(list)
        for name, status in self._files():
            entries[name.rpartition(".")[0]].append((status.st_mtime_ns, name, _blocks(status.st_size)))
        used = sum(blocks for parts in entries.values() for _, _, blocks in parts)
        for key in sorted(entries, key=lambda key: (key == newest, max(entries[key]))):
            if used <= (limit if key == newest else goal):
                break
            for _, name, blocks in entries[key]:
                files.remove(self.folder / name)
                used -= blocks
        added_meanwhile = max(0, files.stamp_of(self._usage)[0] - assumed)
        os.truncate(self._usage, used + added_meanwhile)

    def _files(self) -> Iterator[tuple[str, os.stat_result]]:
        """The cache's own files, except those that are being written."""
        is_own, long_ago = re.compile(_OWN_FILE).fullmatch, time.time() - _ABANDONED_AFTER_SECONDS
        with contextlib.suppress(FileNotFoundError), os.scandir(self.folder) as found:
            for file in found:
                if is_own(file.name):
                    with contextlib.suppress(FileNotFoundError):
                        status = file.stat(follow_symlinks=False)
                        if not file.name.startswith(".") or status.st_mtime < long_ago:
                            yield file.name, status


def _blocks(size: int) -> int:
    return -(-size // _BLOCK)
