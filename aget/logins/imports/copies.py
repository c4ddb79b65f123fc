"""Private copies of a profile's files. Even a reader of a SQLite database writes beside it."""

import contextlib
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from pathlib import Path

from aget.errors import AgetError, Code
from aget.store import files

ATTEMPTS = 5


@contextlib.contextmanager
def private_folder(parent: Path | None = None) -> Iterator[Path]:
    parent = files.make_folder(parent or files.home() / "tmp")
    with tempfile.TemporaryDirectory(prefix="import-", dir=parent) as folder:
        yield Path(folder)


def copy_files(source: Path, pattern: str, target: Path) -> None:
    """Files that belong together: the copy is made again if the browser wrote meanwhile."""
    files.make_folder(target)
    for _ in range(ATTEMPTS):
        try:
            before = versions(source, pattern)
            for stale in target.glob(pattern):
                stale.unlink()
            for path in before:
                shutil.copyfile(path, target / path.name)
            if versions(source, pattern) == before:
                return
        except FileNotFoundError:
            continue
        except PermissionError:
            break
    message = f"The files in {source} are locked, or keep changing."
    raise AgetError(Code.REQUIRES_USER_ACTION, message, "Close the browser, then import again.")


@contextlib.contextmanager
def database(source: Path, target: Path) -> Iterator[sqlite3.Connection]:
    """A copy in the folder `target`, with the changes that are still in its write-ahead log."""
    copy_files(source.parent, f"{source.name}*", target)
    try:
        with contextlib.closing(sqlite3.connect(target / source.name)) as connection, connection:
            connection.row_factory = sqlite3.Row
            connection.text_factory = lambda data: data.decode(errors="replace")
            yield connection
    except (sqlite3.Error, IndexError):
        raise unreadable(source) from None


def unreadable(path: Path) -> AgetError:
    message = f"{path} is damaged, or has a format that aget lacks."
    return AgetError(Code.IO, message, "Use aget session import file or aget session login start.")


def versions(folder: Path, pattern: str) -> dict[Path, tuple[int, int]]:
    """Each file's time and size. Locks and shared memory belong to the running browser."""
    paths = [p for p in folder.glob(pattern) if p.is_file() and not p.name.endswith(("LOCK", "-shm"))]
    return {path: (path.stat().st_mtime_ns, path.stat().st_size) for path in paths}
