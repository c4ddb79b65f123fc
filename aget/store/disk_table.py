"""A dictionary in a temporary file, for rows that are too many for memory."""

import pickle
import sqlite3
import weakref
from collections.abc import Iterator, MutableMapping, ValuesView
from typing import Any

from aget.errors import AgetError, Code


class DiskTable(MutableMapping[Any, Any]):
    """Keys are numbers or text, and come in order. A value that is read is a copy."""

    def __init__(self) -> None:
        # SQLite keeps a database without a name in a file that no other process can open.
        self._db = sqlite3.connect("", check_same_thread=False)
        self._run("CREATE TABLE entries (key PRIMARY KEY, value)")
        weakref.finalize(self, self._db.close)

    def __getitem__(self, key: Any) -> Any:
        for (value,) in self._run("SELECT value FROM entries WHERE key = ?", key):
            return pickle.loads(value)
        raise KeyError(key)

    def __setitem__(self, key: Any, value: Any) -> None:
        self._run("REPLACE INTO entries VALUES (?, ?)", key, pickle.dumps(value))

    def __delitem__(self, key: Any) -> None:
        if not self._run("DELETE FROM entries WHERE key = ?", key).rowcount:
            raise KeyError(key)

    def __iter__(self) -> Iterator[Any]:
        return (key for (key,) in self._run("SELECT key FROM entries ORDER BY key"))

    def __len__(self) -> int:
        return int(self._run("SELECT count(*) FROM entries").fetchone()[0])

    def values(self) -> ValuesView[Any]:
        return _Values(self)

    def read_values(self) -> Iterator[Any]:
        return (pickle.loads(value) for (value,) in self._run("SELECT value FROM entries ORDER BY key"))

    def _run(self, statement: str, *values: Any) -> sqlite3.Cursor:
        try:
            return self._db.execute(statement, values)
        except sqlite3.OperationalError as error:
            message = f"A temporary file cannot be used: {error}."
            raise AgetError(Code.IO, message, "Set TMPDIR to a folder with room.") from None
        except OverflowError:
            raise ValueError("not a key") from None


class _Values(ValuesView[Any]):
    """One query for them all, and not one for each."""

    _mapping: DiskTable

    def __iter__(self) -> Iterator[Any]:
        return self._mapping.read_values()
