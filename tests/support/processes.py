"""Finds the processes that a test's own command started, by a mark in their command line or environment."""

import contextlib
from pathlib import Path


def marked(text):
    found = []
    for folder in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if any(text.encode() in (folder / name).read_bytes() for name in ("cmdline", "environ")):
                found.append(int(folder.name))
    return found
