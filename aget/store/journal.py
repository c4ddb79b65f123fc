"""The append-only record of a batch or crawl: its options, its targets, and its pages as they finish."""

import json
import os
from collections.abc import Callable, MutableMapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from aget.envelope import Json, to_json
from aget.items import Target
from aget.store import files

FORMAT = "aget.journal.v1"
NAME = "journal.jsonl"

NewTable = Callable[[], MutableMapping[Any, Any]]
"""`dict`, or `DiskTable` for more rows than memory holds."""

_DAMAGE = (ValueError, TypeError, LookupError, AttributeError, RecursionError)


@dataclass
class History:
    """What a journal holds."""

    header: Json
    targets: MutableMapping[int, Target] = field(default_factory=dict)
    rows: MutableMapping[int, Json] = field(default_factory=dict)
    # The links of each page.
    found: dict[int, list[Any]] = field(default_factory=dict)
    # The last summary's keys, other than its counts.
    details: Json = field(default_factory=dict)
    # With --query, what each page says about it, until the crawl has used that.
    clues: dict[int, Sequence[Any]] = field(default_factory=dict)
    # When each host that asked for a pause may be asked again, in seconds since the epoch.
    pauses: dict[str, float] = field(default_factory=dict)
    whole_bytes: int = 0


class Journal:
    def __init__(self, folder: Path, history: History) -> None:
        self.history, self._path = history, folder / NAME
        self._is_torn = False

    @classmethod
    def create(cls, folder: Path, header: Json, table: NewTable = dict) -> Self:
        history = History({"schema_version": FORMAT, **header}, table(), table())
        files.write_text(folder / NAME, to_json(history.header) + "\n")
        return cls(folder, history)

    @classmethod
    def reopen(cls, folder: Path, history: History, options: Json) -> Self:
        os.truncate(folder / NAME, history.whole_bytes)
        journal = cls(folder, history)
        history.header["options"] = options
        journal._append({"options": options})
        return journal

    def move_to(self, folder: Path) -> None:
        self._path = self._path.replace(folder / NAME)

    def add_targets(self, targets: Sequence[Target]) -> None:
        if new := [target for target in targets if target.number not in self.history.targets]:
            self.history.targets.update((target.number, target) for target in new)
            self._append({"targets": new})

    def add_found(self, found: Sequence[Any]) -> None:
        self._append({"found": found})

    def add_clues(self, number: int, clues: Sequence[Any]) -> None:
        self._append({"clues": [number, *clues]})
        self.history.clues[number] = clues

    def add_row(self, row: Json) -> None:
        self._append({"row": row})
        self.history.rows[row["index"]] = row

    def add_pause(self, host: str, until: float) -> None:
        self._append({"pause": [host, until]})

    def add_details(self, details: Json) -> None:
        self._append({"details": details})

    def _append(self, entry: Json) -> None:
        """After a failed write nothing more is added, since no reader gets past a torn line."""
        if self._is_torn:
            return
        self._is_torn = True
        try:
            files.append(self._path, to_json(entry).encode() + b"\n")
        except OSError as error:
            raise OSError(error.errno, error.strerror, str(self._path)) from None
        self._is_torn = False


def read(folder: Path, table: NewTable = dict) -> History | None:
    """A folder's history up to the first torn or damaged line, or None when aget wrote no journal there."""
    history = None
    try:
        with (folder / NAME).open("rb") as lines:
            header = json.loads(first := lines.readline())
            if (
                header["schema_version"] == FORMAT
                and header["command"]
                and header["run_id"]
                and header["options"].keys()
                and isinstance(header["sensitive"], bool)
            ):
                history = History(header, table(), table(), whole_bytes=len(first))
                while (line := lines.readline()).endswith(b"\n"):
                    _take_in(history, json.loads(line))
                    history.whole_bytes += len(line)
    except (FileNotFoundError, NotADirectoryError, *_DAMAGE):
        pass
    return history


def _take_in(history: History, entry: Json) -> None:
    match entry:
        case {"targets": list(targets)}:
            history.targets.update({target.number: target for target in map(Target.from_json, targets)})
        case {
            "found": [
                int(number),
                str() | None,
                int(),
                list(),
                list() | dict(),
                str() | None,
                int() | None,
                *onward,
            ] as found
        } if number in history.targets and [type(links) for links in onward] in ([], [list]):
            _take_in_found(history, list(found))
        case {"row": {"index": int(number), "url": str(), "final_url": _} as row} if (
            number in history.targets and _has_outcome(dict(row))
        ):
            history.rows[number] = entry["row"]
        case {"clues": [int(number), int(), list(), list(), dict(), dict()] as clues}:
            history.clues[number] = list(clues)[1:]
        case {"pause": [str(host), int() | float() as until]}:
            history.pauses[host] = until
        case {"details": dict(details)}:
            history.details = details
        case {"options": dict(options)}:
            history.header["options"] = options
        case _:
            raise ValueError("not a journal entry")


def _take_in_found(history: History, found: list[Any]) -> None:
    """A page that was fetched again lists only the links that were new then."""
    if isinstance(found[4], list):  # Up to release 0.3, only the links that log out were marked.
        found[4] = dict.fromkeys(found[4], "logout")
    found[7:] = found[7:] or [[]]  # Up to release 0.3, every link cost depth.
    earlier = history.found.get(found[0])
    history.found[found[0]] = earlier if earlier and earlier[1] and not found[1] else found
    if earlier and found[1]:
        found[3], found[4] = earlier[3] + found[3], earlier[4] | found[4]
        found[7] = earlier[7] + found[7]


def _has_outcome(row: dict[Any, Any]) -> bool:
    match row:
        case (
            {"status": "ok", "final_url": str(), "artifacts": {"content": str()}}
            | {"status": "failed", "error": {"code": str(), "message": str()}}
            | {"status": "skipped", "reason": str()}
        ):
            return True
    return False
