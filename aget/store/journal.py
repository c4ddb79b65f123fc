"""The append-only record of a batch or crawl: its options, its targets, and its rows as they finish."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from aget.envelope import Json, to_json
from aget.items import Target
from aget.store import files

FORMAT = "aget.journal.v1"
NAME = "journal.jsonl"


@dataclass
class History:
    """What a journal holds."""

    header: Json
    targets: dict[int, Target] = field(default_factory=dict)
    rows: dict[int, Json] = field(default_factory=dict)


class Journal:
    def __init__(self, folder: Path, header: Json) -> None:
        self.history = History({"schema_version": FORMAT, **header})
        self._path = files.write_text(folder / NAME, to_json(self.history.header) + "\n")

    def add_targets(self, targets: Sequence[Target]) -> None:
        if targets:
            self.history.targets.update((target.number, target) for target in targets)
            self._append({"targets": targets})

    def add_row(self, row: Json) -> None:
        self.history.rows[row["index"]] = row
        self._append({"row": row})

    def _append(self, entry: Json) -> None:
        with self._path.open("ab") as file:
            file.write(to_json(entry).encode() + b"\n")


def read(folder: Path) -> History | None:
    """A folder's history up to the first torn line, or None when aget wrote no journal there."""
    history = None
    try:
        with (folder / NAME).open("rb") as lines:
            header = json.loads(lines.readline())
            if header["schema_version"] == FORMAT:
                history = History(header)
                for entry in map(json.loads, lines):
                    history.targets.update(
                        (target[0], Target(*target)) for target in entry.get("targets", ())
                    )
                    if row := entry.get("row"):
                        history.rows[row["index"]] = row
    except (FileNotFoundError, ValueError, TypeError, LookupError, AttributeError):
        pass
    return history
