"""Finds the installed tesseract, and runs it."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from aget.errors import AgetError, Code, Reason

VARIABLE = "AGET_TESSERACT_COMMAND"
MAX_SECONDS_A_PAGE = 60


def find() -> str | None:
    if command := os.environ.get(VARIABLE):
        return shutil.which(str(Path(command).expanduser()))
    installed: list[str] = []
    if sys.platform == "darwin":
        installed = ["/opt/homebrew/bin/tesseract", "/usr/local/bin/tesseract"]
    elif sys.platform == "win32":
        installed = [rf"{os.environ.get('PROGRAMFILES')}\Tesseract-OCR\tesseract.exe"]
    return next(filter(None, map(shutil.which, ["tesseract", *installed])), None)


def languages(command: str) -> list[str]:
    return _run([command, "--list-langs"], b"").splitlines()[1:]


def words_of(command: str, picture: bytes, language: str, finds_turn: bool) -> str:
    """A table with a row for each word, its place and how sure it is, parted by tabs."""
    layout = "1" if finds_turn else "3"
    return _run(
        [command, "stdin", "stdout", "-l", language, "--psm", layout, "-c", "tessedit_create_tsv=1"], picture
    )


def _run(arguments: list[str], given: bytes) -> str:
    try:
        done = subprocess.run(
            arguments,
            input=given,
            capture_output=True,
            check=True,
            timeout=MAX_SECONDS_A_PAGE,
            env=os.environ | {"OMP_THREAD_LIMIT": "1"},  # Its threads cost more than they save.
        )
    except subprocess.TimeoutExpired:
        message = f"OCR took more than {MAX_SECONDS_A_PAGE} seconds for one page."
        raise AgetError(Code.LIMIT_EXCEEDED, message, "Leave the page out with --pages.") from None
    except (OSError, subprocess.CalledProcessError):
        raise AgetError(
            Reason.EXTRACTOR_FAILED, "tesseract failed.", "Check that tesseract --list-langs works."
        ) from None
    return done.stdout.decode(errors="replace")
