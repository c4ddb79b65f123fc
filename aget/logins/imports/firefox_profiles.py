"""Finds Firefox's profiles through profiles.ini and its profile groups, and their containers."""

import configparser
import contextlib
import os
import sys
from pathlib import Path

from aget.errors import AgetError
from aget.jobs import inputs
from aget.logins.imports import copies, profiles
from aget.store import files

NO_CONTAINER = 0
# The containers that come with Firefox have no name on disk until they are renamed.
_BUILT_IN = {1: "Personal", 2: "Work", 3: "Banking", 4: "Shopping"}


def find(wanted: str | None) -> Path:
    known: dict[Path, str] = {}
    defaults: list[Path] = []
    roots = [] if wanted and profiles.is_path(wanted) else [root for root in _roots() if root.is_dir()]
    for root in roots:
        sections = _sections(profiles.readable(root) / "profiles.ini")
        known |= {root / s["path"]: s.get("name", "") for s in sections if "path" in s}
        # An installation's own choice outranks the older mark on a profile.
        defaults += [root / s["default"] for s in sections if "default" in s and "path" not in s]
        defaults += [root / s["path"] for s in sections if "path" in s and s.get("default") == "1"]
    if wanted:
        named = profiles.pick(wanted, known) or profiles.pick(wanted, _grouped(roots))
        candidates = [named or Path(wanted).expanduser().absolute()]
    else:
        candidates = defaults or (list(known) if len(known) == 1 else [])
    for folder in candidates:
        if any((folder / name).exists() for name in ("cookies.sqlite", "prefs.js")):
            return profiles.readable(folder)
    raise profiles.unknown("Firefox", wanted, known | _grouped(roots))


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


def _grouped(roots: list[Path]) -> dict[Path, str]:
    """Since Firefox 138, the profile menu keeps its profiles and their names out of profiles.ini."""
    found: dict[Path, str] = {}
    for root in roots:
        for group in sorted(root.glob("Profile Groups/*.sqlite")):
            # Old groups stay behind, and a damaged one must not hide the rest.
            with (
                contextlib.suppress(AgetError),
                copies.private_folder() as folder,
                copies.database(group, folder) as database,
            ):
                rows = database.execute("SELECT path, name FROM Profiles")
                found |= {root / path: name for path, name in rows if (root / path).is_dir()}
    return found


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
    flatpak = home / ".var/app/org.mozilla.firefox"
    older = [folder / ".mozilla/firefox" for folder in (home, home / "snap/firefox/common", flatpak)]
    return [*older, config / "mozilla/firefox", flatpak / "config/mozilla/firefox"]
