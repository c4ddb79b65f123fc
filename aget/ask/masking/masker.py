"""Masks the secrets that one command could show."""

import functools
import glob
import itertools
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from aget.ask.masking import files, spans
from aget.ask.masking.spans import Kind

MAX_FOLDERS = 500
MAX_NAMED_FILES = 100
MIN_VALUE_CHARS = 6

_NOT_SEARCHED = (".git", ".cache", ".venv", "venv", "node_modules")


class Masker:
    """With `swaps_files`, the command reads masked copies, so no way of printing a value can show it."""

    def __init__(self, command: str, swaps_files: bool) -> None:
        self._swaps_files = swaps_files
        self.secret_files: set[str] = set()
        """The files with secrets that the command names or has opened."""
        self._values = set(_usual_values())
        for path in map(os.path.realpath, itertools.islice(_named_in(command), MAX_NAMED_FILES)):
            if found := files.secrets_in(path):
                self.secret_files.add(path)
                self._values.update(_telling(found.values))

    def copy_of(self, path: str, opened_as: str) -> bytes | None:
        """What the command is to read in place of a file, if not the file itself."""
        if (self._swaps_files or not self.secret_files) and (found := files.secrets_in(path, opened_as)):
            self.secret_files.add(path)
            return found.masked_copy if self._swaps_files else None
        return None

    def mask(self, output: str) -> str:
        """For what came by another way, such as out of an archive, or where no file can be swapped."""
        found = spans.find(output, Kind.TEXT)
        for value in self._values:
            if value in output:
                found += (match.span() for match in re.finditer(re.escape(value), output))
        return spans.masked(output, found)


def mask_plainly(text: str) -> str:
    """Only by names and shapes."""
    return spans.masked(text, spans.find(text, Kind.CODE))


@functools.cache
def _usual_values() -> frozenset[str]:
    """From the environment, the shell's start-up files, and the dotenv files under the current folder."""
    environment = "\n".join(f"{name}={value}" for name, value in os.environ.items())
    values = [environment[start:end] for start, end in spans.find(environment, Kind.TEXT)]
    paths = [Path.home() / name for name in (*files.START_UP_NAMES, ".env", ".config/fish/config.fish")]
    for folder, below, file_names in itertools.islice(os.walk("."), MAX_FOLDERS):
        below[:] = sorted(name for name in below if name not in _NOT_SEARCHED)
        paths += (Path(folder, name) for name in file_names if files.is_dotenv(name))
    for path in paths:
        if found := files.secrets_in(os.path.realpath(path), path.name):
            values += found.values
    return frozenset(_telling(values))


def _named_in(command: str) -> Iterator[str]:
    for word in re.split(r"""[\s;|&<>()"'=]+""", re.sub(r"\$\{?HOME\}?\"?", "~", command)):
        # Stars for folders can take long, and this runs outside the command's limit of time.
        if "*" not in word.rpartition("/")[0]:
            yield from glob.iglob(os.path.expanduser(word.replace("\0", "")))  # noqa: PTH111, PTH207


def _telling(values: Iterable[str]) -> Iterator[str]:
    """A short or ordinary word, such as `postgres`, would be masked where it is no secret."""
    here = str(Path.cwd())
    for line in (line.strip() for value in values for line in value.splitlines()):
        if len(line) >= MIN_VALUE_CHARS and not re.fullmatch(r"[a-z]{,11}", line) and line not in here:
            yield line
