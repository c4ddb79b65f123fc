"""Picks a browser profile by its directory name or its display name."""

import os
import sys
from collections.abc import Mapping
from pathlib import Path

from aget.errors import AgetError, Code


def readable(folder: Path) -> Path:
    """macOS shows that a browser's files exist, but lets no other program open or list them."""
    try:
        os.scandir(folder).close()
    except PermissionError:
        step = (
            "In System Settings, under Privacy & Security, give Full Disk Access to the app that runs aget, "
            "and restart that app."
            if sys.platform == "darwin"
            else "Run aget as the folder's owner, outside any sandbox."
        )
        retry = f"{step} Or use aget session login start, which needs no such access."
        raise AgetError(Code.REQUIRES_USER_ACTION, f"aget is not allowed to read {folder}.", retry) from None
    return folder


def is_path(wanted: str) -> bool:
    return Path(wanted).name != wanted


def pick(wanted: str, display_names: Mapping[Path, str]) -> Path | None:
    by_folder = [path for path in display_names if path.name == wanted]
    matches = by_folder or [
        path
        for path, shown in display_names.items()
        if wanted.casefold() in (shown.casefold(), path.name.casefold())
    ]
    if len(matches) > 1:
        retry = f"Give one of these paths: {', '.join(map(str, matches))}."
        raise AgetError(Code.REQUIRES_USER_ACTION, f"Several profiles are called {wanted!r}.", retry)
    return matches[0] if matches else None


def unknown(browser: str, wanted: str | None, display_names: Mapping[Path, str]) -> AgetError:
    known = ", ".join(f"{path.name} ({shown})" for path, shown in display_names.items())
    return AgetError(
        Code.REQUIRES_USER_ACTION,
        f"There is no {browser} profile {wanted!r}." if wanted else f"{browser} has no default profile here.",
        f"Give one of these, or a path: {known}." if known else "Give its path with --profile-path.",
    )
