"""Takes a folder for a batch or crawl, without harming what aget did not write there."""

import contextlib
import os
import shutil
from pathlib import Path
from typing import TYPE_CHECKING

from aget.envelope import Json
from aget.errors import AgetError, Code, usage_error
from aget.store import files, journal, runs

if TYPE_CHECKING:
    from filelock import BaseFileLock

MANIFEST = "manifest.json"
MANIFEST_MARKDOWN = "manifest.md"
CHANGES = "changes.md"
ANSWER = "answer.md"
DIFF = "changes.diff"
PREVIOUS = ".aget-previous"
UNCHECKED = ".aget-unchecked"
EXTRACTION = "extraction.json"
SEARCH_INDEX = ".aget-search.sqlite"

_LOCK = ".aget.lock"
_TOP_FILES = (MANIFEST, MANIFEST_MARKDOWN, runs.METADATA, journal.NAME, SEARCH_INDEX)
# Names that only runs with a certain option use.
_OPTIONAL_FILES = {CHANGES: "since", ANSWER: "query"}
_ITEM_FILES = (
    *runs.CONTENT_NAMES.values(),
    runs.METADATA,
    runs.SOURCE,
    runs.SCREENSHOT,
    runs.WHOLE,
    runs.ANCHORS,
    runs.OMITTED,
    EXTRACTION,
    DIFF,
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
        raise AgetError(Code.IO, message, "Wait for it, or choose another folder.") from None
    return held


def is_locked(folder: Path) -> bool:
    if (folder / _LOCK).exists():
        try:
            lock(folder).release()
        except AgetError:
            return True
    return False


def clear(folder: Path, keeps_index: bool = False) -> None:
    """Remove an earlier run's files. Refuse, touching nothing, if a name that aget uses is someone else's."""
    earlier = journal.read(folder)
    owned_folders = {item_folder(folder, index) for index in earlier.targets} if earlier else set()
    top = [folder / name for name in _TOP_FILES if os.path.lexists(folder / name)]
    for name, option in _OPTIONAL_FILES.items():
        if earlier and earlier.header["options"].get(option) and (folder / name).exists():
            top.append(folder / name)
    items = [path for path in folder.glob("items/[0-9]*/*") if path.name in _ITEM_FILES]
    foreign = ([] if earlier else top) + [path for path in items if path.parent not in owned_folders]
    if foreign:
        raise _in_the_way(foreign[0])
    # The journal goes last, since it says whose the other files are.
    for path in items + sorted(top, key=lambda path: path.name == journal.NAME):
        if path.name != SEARCH_INDEX or not keeps_index:
            path.unlink()
    discard(folder / UNCHECKED)
    for emptied in owned_folders:
        with contextlib.suppress(OSError):
            emptied.rmdir()


def check_free(folder: Path, name: str) -> None:
    """For a name that only runs with `--since` or `--query` use."""
    if (folder / name).exists() and not (
        (earlier := journal.read(folder))
        and earlier.header["options"].get(_OPTIONAL_FILES.get(name, "since"))
    ):
        raise _in_the_way(folder / name)


def _in_the_way(path: Path) -> AgetError:
    return usage_error(
        f"{path} is in the way, and aget has no record of writing it.",
        "Choose another --output-dir, or move it.",
    )


def set_aside(folder: Path) -> None:
    """Move a run's pages and manifest into PREVIOUS. The manifest goes last: it marks the move as done."""
    aside = folder / PREVIOUS
    if (aside / MANIFEST).exists():
        discard(aside)
    if (folder / UNCHECKED).exists():
        (folder / UNCHECKED).replace(files.make_folder(aside) / UNCHECKED)
    moved = files.make_folder(aside / "items")
    for item in list(folder.glob("items/[0-9]*")):
        is_all_ours = item.is_dir() and not item.is_symlink() and set(os.listdir(item)) <= set(_ITEM_FILES)  # noqa: PTH208
        if is_all_ours and not (moved / item.name).exists():
            item.rename(moved / item.name)
        else:
            for path in item_files(item):
                path.replace(files.make_folder(moved / item.name) / path.name)
    (folder / MANIFEST).replace(files.make_folder(aside) / MANIFEST)


def discard(own: Path) -> None:
    """Remove one of aget's hidden folders. It is renamed first, so that a kill leaves no half of it."""
    doomed = own.with_name(".aget-deleted")
    shutil.rmtree(doomed, ignore_errors=True)
    with contextlib.suppress(FileNotFoundError):
        shutil.rmtree(own.rename(doomed), ignore_errors=True)


def item_files(item: Path) -> list[Path]:
    return [path for path in item.glob("*") if path.name in _ITEM_FILES]


def share_index(source: Path, target: Path) -> None:
    """A later run starts from the earlier one's search index, and changes only its own copy."""
    with contextlib.suppress(OSError):
        os.link(source / SEARCH_INDEX, target / SEARCH_INDEX, follow_symlinks=False)


def link_item(source: Path, target: Path) -> None:
    """Hard links are safe, since aget replaces files and never writes into them."""
    files.make_folder(target)
    for path in (path for path in item_files(source) if not path.is_symlink()):
        try:
            (target / path.name).hardlink_to(path)
        except OSError:  # Another file system, or one without links.
            files.write_bytes(target / path.name, path.read_bytes())


def has_page(folder: Path, row: Json) -> bool:
    """Whether a successful row's files are there. A power cut can leave them empty."""
    item = item_folder(folder, row["index"])
    try:
        return all(
            (item / name).stat().st_size for name in (Path(row["artifacts"]["content"]).name, runs.METADATA)
        )
    except (FileNotFoundError, NotADirectoryError):
        return False


def clear_item(item: Path) -> None:
    """Of what an earlier attempt at the page left."""
    for path in [*item_files(item), *item.glob(".aget-*.tmp")]:
        path.unlink()


def point_into(folder: Path, number: int, described: Json) -> Json:
    """Correct the paths of a row or of an item's metadata, after its files have moved to this folder."""
    artifacts = described.get("artifacts", {})
    for holder in (artifacts, *artifacts.get("debug", {}).values()):
        for key, path in holder.items():
            if isinstance(path, str) and Path(path).name in _ITEM_FILES:
                holder[key] = str(item_folder(folder, number) / Path(path).name)
    return described
