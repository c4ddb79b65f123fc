"""Parses RTF into groups of control words and undecoded text."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from aget.documents.office.package import too_large
from aget.errors import damaged_file

MAX_DEPTH = 200

_TOKEN = re.compile(
    rb"\\([a-zA-Z]{1,32})(-?[0-9]{1,10})? ?"
    rb"|((?:[^\\{}]++|\\'[0-9a-fA-F]{2}|\\[\\{}])++)"
    rb"|\\(.)|([{}])",
    re.DOTALL,
)
_ESCAPE = re.compile(rb"\\'(..)|\\(.)")


class ControlWord(NamedTuple):
    name: str
    value: int | None = None


class RtfGroup(list["RtfGroup | ControlWord | bytes"]):
    is_starred = False  # A reader that does not know it may pass over it.

    @property
    def name(self) -> str:
        return self[0].name if self and isinstance(self[0], ControlWord) else ""

    @property
    def values(self) -> dict[str, int]:
        return {
            each.name: 1 if each.value is None else each.value
            for each in self
            if isinstance(each, ControlWord)
        }

    @property
    def groups(self) -> list["RtfGroup"]:
        return [each for each in self if isinstance(each, RtfGroup)]

    def find(self, *names: str) -> Iterator["RtfGroup"]:
        """At any depth, but not within one another."""
        for each in self.groups:
            yield from [each] if each.name in names else each.find(*names)

    def first(self, name: str) -> "RtfGroup":
        return next(self.find(name), RtfGroup())


def parse(data: bytes) -> RtfGroup:
    groups = [RtfGroup()]
    at = 0
    while token := _TOKEN.search(data, at):
        name, value, text, symbol, brace = token.groups()
        at = token.end()
        if name == b"bin":
            at += max(int(value or 0), 0)
        elif name:
            groups[-1].append(ControlWord(name.decode(), int(value) if value else None))
        elif text:
            if text := _ESCAPE.sub(_unescaped, text.translate(None, b"\r\n\0")):
                groups[-1].append(text)
        elif symbol == b"*":
            groups[-1].is_starred |= not groups[-1]
        elif symbol:
            groups[-1].append(ControlWord("par" if symbol in b"\r\n" else symbol.decode("latin-1")))
        elif brace == b"{":
            groups[-1].append(group := RtfGroup())
            groups.append(group)
            if len(groups) > MAX_DEPTH:
                raise too_large(f"The file's groups are nested more than {MAX_DEPTH} deep.")
        elif len(groups) > 2:
            groups.pop()
        elif data.find(b"}", at) < 0:  # Some programs close the file's group too early.
            return groups[-1]
    # Some programs leave groups open, but a file that is cut short seldom ends in a brace.
    if not data.rstrip(b"\0\x1a \r\n").endswith(b"}"):
        raise damaged_file("file")
    return groups[1]


def _unescaped(escape: re.Match[bytes]) -> bytes:
    return bytes([int(escape[1], 16)]) if escape[1] else escape[2]
