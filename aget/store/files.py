"""Private files that appear whole or not at all."""

import json
import os
from pathlib import Path
from typing import Any

from aget.envelope import to_json


def home() -> Path:
    return Path(os.environ.get("AGET_HOME") or "~/.aget").expanduser().absolute()


def make_folder(path: Path) -> Path:
    """Create a folder, and any missing parent, for the user alone."""
    try:
        path.mkdir(mode=0o700, exist_ok=True)
    except FileNotFoundError:
        make_folder(path.parent)
        path.mkdir(mode=0o700, exist_ok=True)
    return path


def private(path: str, flags: int) -> int:
    """An `opener` for files that only the user may read."""
    return os.open(path, flags, 0o600)


def write_bytes(path: Path, data: bytes) -> Path:
    unfinished = path.with_name(f".aget-{os.urandom(6).hex()}.tmp")
    try:
        with open(unfinished, "xb", opener=private) as file:
            file.write(data)
        unfinished.replace(path)
    except OSError as error:
        unfinished.unlink(missing_ok=True)
        raise OSError(error.errno, error.strerror, str(path)) from None
    return path


def write_text(path: Path, text: str) -> Path:
    return write_bytes(path, text.encode(errors="replace"))


def write_json(path: Path, value: Any) -> Path:
    return write_text(path, to_json(value, indent=2) + "\n")


def write_users_file(path: Path, text: str) -> Path:
    """Write where the user said: through a link, into a device or pipe, or below new folders."""
    if path.exists() and not path.is_file():
        path.write_bytes(text.encode(errors="replace"))
    else:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_text(path.resolve(), text)
    return path


def read_text(path: Path) -> str:
    return path.read_bytes().decode(errors="replace")


def read_object(path: Path) -> dict[str, Any]:
    """A JSON object that aget wrote. Raises ValueError when the file holds anything else."""
    try:
        value = json.loads(path.read_bytes())
    except RecursionError:
        value = None
    if not isinstance(value, dict):
        raise ValueError("not a JSON object")
    return value
