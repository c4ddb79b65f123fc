"""Writing for people: page text never reaches the terminal as a control sequence."""

import io
import os
import re
import sys
from typing import TextIO

_CONTROL = re.compile("[\x00-\x08\x0b\x0e-\x1f\x7f-\x9f]|\r(?=\r)")
_LONE_RETURN = re.compile("\r(?!\n)")


def harmless(text: str) -> str:
    """A lone carriage return ends a line in some files, and would overwrite that line on a terminal."""
    return _LONE_RETURN.sub("\n", _CONTROL.sub("", text))


def escaped(text: str) -> str:
    """On one line, with every character that cannot be seen spelled out."""
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in text)


def use_utf8() -> None:
    _fill_closed_streams()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")


def _fill_closed_streams() -> None:
    """Else the next file that is opened would take the stream's number, and get its output."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            stream = open(os.devnull, mode, encoding="utf-8")  # noqa: PTH123, SIM115
            os.set_inheritable(stream.fileno(), True)
            setattr(sys, name, stream)


def show(text: str) -> None:
    _write(sys.stdout, text)


def tell(text: str) -> None:
    _write(sys.stderr, text)


def _write(stream: TextIO, text: str) -> None:
    stream.write(harmless(text) + "\n")
    stream.flush()
