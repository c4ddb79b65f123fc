"""The log: four timestamped lines for each command that ran."""

import re
import time
from pathlib import Path

from aget import terminal
from aget.ask import config
from aget.store import files

MAX_OUTPUT_CHARS = 4096

_ENTRY_START = re.compile(r"^(?=\[[\d: -]+\] query: )", re.MULTILINE)


def path() -> Path:
    return config.folder() / "get.log"


def entries() -> list[str]:
    return _ENTRY_START.split(files.read_text(path()))[1:] if path().exists() else []


def append(question: str, command: str, exit_code: int, output: str, max_entries: int) -> None:
    now = time.strftime("%Y-%m-%d %H:%M:%S")
    fields = {
        "query": question,
        "command": command,
        "exit": str(exit_code),
        "output": output[:MAX_OUTPUT_CHARS],
    }
    # One line a field, so that no output can pass for an entry.
    entry = "".join(f"[{now}] {name}: {terminal.escaped(value.rstrip())}\n" for name, value in fields.items())
    with config.locked("log"):
        files.write_text(path(), "".join([*entries(), entry][-max_entries:]))


def clean() -> None:
    path().unlink(missing_ok=True)
