"""Takes a folder for a batch or crawl, without harming what aget did not write there."""

import contextlib
import os
from pathlib import Path
from typing import TYPE_CHECKING

from aget.errors import AgetError, Code, usage_error
from aget.store import files, journal, runs

if TYPE_CHECKING:
    from filelock import BaseFileLock

MANIFEST = "manifest.json"
MANIFEST_MARKDOWN = "manifest.md"
SEARCH_INDEX = ".aget-search.sqlite"

_LOCK = ".aget.lock"
_TOP_FILES = (MANIFEST, MANIFEST_MARKDOWN, runs.METADATA, journal.NAME, SEARCH_INDEX)
_ITEM_FILES = (
    *runs.CONTENT_NAMES.values(),
    runs.METADATA,
    runs.SOURCE,
    runs.SCREENSHOT,
    runs.WHOLE,
    runs.ANCHORS,
)


def item_folder(folder: Path, index: int) -> Path:
    return folder / "items" / f"{index:06d}"


def lock(folder: Path) -> "BaseFileLock":
    """Hold the folder until the lock is released or this process ends."""
    from filelock import FileLock, Timeout

    held = FileLock(files.make_folder(folder) / _LOCK, mode=0o600, thread_local=False)
    try:
        held.acquire(blocking=False)
    except Timeout:
        message = f"Another aget process is writing to {folder}."
        raise AgetError(Code.IO, message, "Wait for it, or choose another --output-dir.") from None
    return held


def clear(folder: Path) -> None:
    """Remove an earlier run's files. Refuse, touching nothing, if a name that aget uses is someone else's."""
    earlier = journal.read(folder)
    owned_folders = {item_folder(folder, index) for index in earlier.targets} if earlier else set()
    top = [folder / name for name in _TOP_FILES if os.path.lexists(folder / name)]
    items = [path for path in folder.glob("items/[0-9]*/*") if path.name in _ITEM_FILES]
    foreign = ([] if earlier else top) + [path for path in items if path.parent not in owned_folders]
    if foreign:
        raise usage_error(
            f"{foreign[0]} is in the way, and aget did not write it.",
            "Choose another --output-dir, or move it.",
        )
    for path in items + top:
        path.unlink()
    for emptied in owned_folders:
        with contextlib.suppress(OSError):
            emptied.rmdir()
