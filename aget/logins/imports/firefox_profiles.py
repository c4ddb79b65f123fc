"""Finds Firefox's profiles through profiles.ini, and their containers."""

import configparser
import os
import sys
from pathlib import Path

from aget.jobs import inputs
from aget.logins.imports import copies, profiles
from aget.store import files

NO_CONTAINER = 0
# The containers that come with Firefox have no name on disk until they are renamed.
_BUILT_IN = {1: "Personal", 2: "Work", 3: "Banking", 4: "Shopping"}


def find(wanted: str | None) -> Path:
    known: dict[Path, str] = {}
    defaults: list[Path] = []
    for root in _roots():
        sections = _sections(root / "profiles.ini")
        known |= {root / s["path"]: s.get("name", "") for s in sections if "path" in s}
        # An installation's own choice outranks the older mark on a profile.
        defaults += [root / s["default"] for s in sections if "default" in s and "path" not in s]
        defaults += [root / s["path"] for s in sections if "path" in s and s.get("default") == "1"]
    if wanted:
        candidates = [profiles.pick(wanted, known) or Path(wanted).expanduser().absolute()]
    else:
        candidates = defaults or (list(known) if len(known) == 1 else [])
    for folder in candidates:
        if any((folder / name).exists() for name in ("cookies.sqlite", "prefs.js")):
            return folder
    raise profiles.unknown("Firefox", wanted, known)


def containers(profile: Path) -> dict[int, str]:
    try:
        identities = files.read_object(profile / "containers.json")["identities"]
        named = {
            int(one["userContextId"]): one.get("name") or _BUILT_IN.get(one["userContextId"], "")
            for one in identities
            if one.get("public")
        }
    except (FileNotFoundError, ValueError, LookupError, TypeError):
        named = {}
    return {NO_CONTAINER: "none"} | named


def _sections(path: Path) -> list[dict[str, str]]:
    if not path.is_file():
        return []
    parser = configparser.ConfigParser(interpolation=None, strict=False)
    try:
        parser.read_string(inputs.read_text(path))
    except configparser.Error:
        raise copies.unreadable(path) from None
    return [dict(parser[name]) for name in parser.sections()]


def _roots() -> list[Path]:
    home = Path.home()
    if sys.platform == "darwin":
        return [home / "Library/Application Support/Firefox"]
    if sys.platform == "win32":
        return [Path(os.environ["APPDATA"]) / "Mozilla/Firefox"]
    config = Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config")
    homes = (home, home / "snap/firefox/common", home / ".var/app/org.mozilla.firefox")
    return [*(folder / ".mozilla/firefox" for folder in homes), config / "mozilla/firefox"]
