"""What anydoc passes over in an RTF file: hidden and raised text, and that the file is cut short."""

import re

from aget.documents.office import marks
from aget.errors import damaged_file

_SETTINGS = rb"(?:\\(?!u-?\d)[a-z]++-?\d*+ ?|[\r\n])"
_TEXT = rb"(?P<text>(?:[^\\{}]|\\'|\\(?:u-?\d|uc\d|loch|hich|dbch|a?f\d))++)"
# Word and LibreOffice give each run a group of its own. WordPad turns a setting on, then off.
_RUNS = (
    re.compile(rb"(?<=\{)(?<!\\\{)(?P<settings>%s++)%s(?=\})" % (_SETTINGS, _TEXT)),
    re.compile(rb"(?<!\\)(?P<settings>\\su(?:per|b)\b ?%s{0,8}?)%s(?=\\nosupersub)" % (_SETTINGS, _TEXT)),
)
_SETTING = re.compile(rb"\\(super|sub|v)(?![a-z0])")
_MARKS = {b"super": marks.RAISED, b"sub": marks.LOWERED}


def prepared(data: bytes) -> bytes:
    bare = re.sub(rb"\\[\\{}]", b"", data)
    if bare.count(b"{") > bare.count(b"}") and not bare.rstrip(b"\0 \r\n").endswith(b"}"):
        raise damaged_file("file")
    for run in _RUNS:
        data = run.sub(_shown, data)
    return data


def _shown(run: re.Match[bytes]) -> bytes:
    settings = _SETTING.findall(run["settings"])
    if not settings:
        return run[0]
    if b"v" in settings:
        return b""
    start, end = (rb"{\uc0\u%d }" % (ord(mark) - 2**16) for mark in _MARKS[settings[-1]])
    return run["settings"] + start + run["text"] + end
