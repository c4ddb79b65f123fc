"""Writing for people: page text never reaches the terminal as a control sequence."""

import re
import sys
from typing import TextIO

_CONTROL = re.compile("[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f]|\r(?!\n)")


def harmless(text: str) -> str:
    return _CONTROL.sub("", text)


def show(text: str) -> None:
    _write(sys.stdout, text)


def tell(text: str) -> None:
    _write(sys.stderr, text)


def _write(stream: TextIO, text: str) -> None:
    stream.write(harmless(text) + "\n")
    stream.flush()
