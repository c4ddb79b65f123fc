"""Puts a new batch or crawl in the place of a folder's earlier run, once it has a usable page.

Until then the new run lies in the folder's ATTEMPT, so a failure or a kill leaves the earlier run as it was.
"""

import contextlib
from collections.abc import Callable
from pathlib import Path

from aget.items import is_sound
from aget.store import edits, files, journal, output_folder, runs
from aget.store.journal import History, Journal
from aget.store.output_folder import ATTEMPT, PREVIOUS, UNCHECKED


class Replacement:
    def __init__(self, folder: Path, earlier: History | None) -> None:
        """Refuses, touching nothing, if a name that aget uses is someone else's."""
        self._folder, self._earlier = folder, earlier
        self.attempt = folder / ATTEMPT
        output_folder.check_clearable(folder, earlier)
        rows = earlier.rows.values() if earlier else ()
        has_older_pages = any((folder / name).exists() for name in (PREVIOUS, UNCHECKED))
        self._has_sound_pages = has_older_pages or any(map(is_sound, rows))
        self.has_pages = self._has_sound_pages or any(row["status"] == "ok" for row in rows)

    def gives_way_to(self, is_ok: bool, is_in_doubt: bool) -> bool:
        """Whether a new page makes the new run at least as usable as the earlier one."""
        return not self.has_pages or (is_ok and not (is_in_doubt and self._has_sound_pages))

    def complete(
        self, new: Journal, keeps_index: bool = False, set_aside: Callable[[], None] = lambda: None
    ) -> list[str]:
        """Gives the warnings. `set_aside` may take the earlier pages before they are removed."""
        folder = self._folder
        warnings = edits.save(folder, self._earlier) if self._earlier else []
        set_aside()
        output_folder.clear(folder, self._earlier, keeps_index)
        new.move_to(folder)  # First, since it proves that aget wrote the items.
        for item in list(self.attempt.glob("items/[0-9]*")):
            target = files.make_folder(folder / "items" / item.name)
            for path in output_folder.item_files(item):
                path.replace(target / path.name)
        output_folder.discard(self.attempt)
        return warnings


def correct_paths(folder: Path, number: int) -> None:
    """Correct the metadata of an item that was written before its run moved into the folder."""
    path = output_folder.item_folder(folder, number) / runs.METADATA
    with contextlib.suppress(FileNotFoundError, ValueError):
        files.write_json(path, output_folder.point_into(folder, number, files.read_object(path)))


def run_to_resume(folder: Path, retry_failed: bool) -> Path:
    """The folder's own run, unless that has ended and a later attempt has work left."""
    attempt = folder / ATTEMPT
    if not (attempt / journal.NAME).exists() or ((folder / journal.NAME).exists() and not _has_ended(folder)):
        return folder
    return attempt if retry_failed or not _has_ended(attempt) else folder


def _has_ended(folder: Path) -> bool:
    try:
        return not files.read_object(folder / runs.METADATA)["summary"].get("interrupted")
    except (OSError, ValueError, LookupError, AttributeError):
        return False
