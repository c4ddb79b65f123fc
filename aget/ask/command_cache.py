"""Answers and commands for questions that are asked again."""

import contextlib
import hashlib
import json
import platform
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from aget.ask import config
from aget.ask.config import Settings
from aget.store import files

VERSION = 1
# In the order of look-up.
STRATEGIES = ("CONTEXT_RESULT", "GLOBAL_RESULT", "CONTEXT_COMMAND", "GLOBAL_COMMAND")
MAX_SEEN = 10_000
MAX_RESULT_CHARS = 100_000

_SHAPING = "shell model url instance double-check system-prompt command-pattern sandbox allow-network".split()


class Entry(NamedTuple):
    question: str
    strategy: str
    # A command with its form, or a result: FINAL for a command's output, and ANSWER for the model's words.
    form: str
    text: str
    stored_at: float


def path() -> Path:
    return config.folder() / "cache.json"


class CommandCache:
    entries: dict[str, Entry]
    _seen: list[str]

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._read()

    def look_up(self, question: str) -> Entry | None:
        keys = (self._key(question, strategy) for strategy in STRATEGIES)
        return next((self.entries[key] for key in keys if key in self.entries), None)

    def note(self, question: str) -> bool:
        """Tells whether the question had been asked before."""
        mark = _hash(_plain(question))
        with self._changing():
            is_repeat = mark in self._seen
            self._seen = [*(other for other in self._seen if other != mark), mark][-MAX_SEEN:]
        return is_repeat

    def store(self, question: str, strategy: str, form: str, text: str) -> None:
        if len(text) <= MAX_RESULT_CHARS:
            with self._changing():
                self.entries[self._key(question, strategy)] = Entry(
                    question, strategy, form, text, time.time()
                )
                newest = sorted(self.entries.items(), key=lambda item: item[1].stored_at)
                self.entries = dict(newest[-self._settings["cache-max-entries"] :])

    def remove(self, question: str | None) -> int:
        """Forget one question, or all. Gives the number of entries."""
        with self._changing():
            before = len(self.entries)
            self.entries = {
                k: e
                for k, e in self.entries.items()
                if question is not None and _plain(e.question) != _plain(question)
            }
            self._seen = [
                mark for mark in self._seen if question is not None and mark != _hash(_plain(question))
            ]
        return before - len(self.entries)

    def _key(self, question: str, strategy: str) -> str:
        place = str(Path.cwd()) if strategy.startswith("CONTEXT") else ""
        shaping = [self._settings[name] for name in _SHAPING]
        return _hash(
            json.dumps([_plain(question), strategy, place, shaping, platform.system(), platform.machine()])
        )

    def _read(self) -> None:
        """A damaged cache is an empty one."""
        self.entries, self._seen = {}, []
        oldest = time.time() - days * 86_400 if (days := self._settings["cache-expiry"]) else 0
        with contextlib.suppress(OSError, ValueError, TypeError, LookupError, AttributeError):
            if (stored := files.read_object(path()))["version"] == VERSION:
                entries = {key: Entry(**entry) for key, entry in stored["entries"].items()}
                whole = {
                    key: entry
                    for key, entry in entries.items()
                    if all(isinstance(part, str) for part in entry[:4])
                }
                self.entries = {key: entry for key, entry in whole.items() if entry.stored_at > oldest}
                self._seen = list(stored["seen"])

    @contextlib.contextmanager
    def _changing(self) -> Iterator[None]:
        with config.locked("cache"):
            self._read()
            yield
            entries = {key: entry._asdict() for key, entry in self.entries.items()}
            files.write_json(path(), {"version": VERSION, "seen": self._seen, "entries": entries})


def _plain(question: str) -> str:
    return " ".join(question.lower().split())


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:32]
