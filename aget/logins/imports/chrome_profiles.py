"""Finds the profiles of Chrome and Chromium."""

import os
import sys
from pathlib import Path

from aget.envelope import Json
from aget.errors import AgetError, Code
from aget.logins.imports import profiles
from aget.store import files

LOCAL_STATE = "Local State"


def find(browser: str, wanted: str | None) -> Path:
    wanted = wanted or "Default"
    is_path = Path(wanted).name != wanted
    known = {} if is_path else _display_names(_data_folder(browser))
    if profile := profiles.pick(wanted, known):
        return profile
    path = Path(wanted).expanduser().absolute()
    for folder in (path / "Default", path):
        if _is_profile(folder):
            return folder
    raise profiles.unknown(browser.capitalize(), wanted, known)


def local_state(data_folder: Path) -> Json:
    try:
        return files.read_object(data_folder / LOCAL_STATE)
    except (FileNotFoundError, ValueError):
        return {}


def is_open(data_folder: Path) -> bool:
    """Chrome's lock is a link to `host-pid`, which a crash leaves behind. Windows has no such link."""
    try:
        os.kill(int(str((data_folder / "SingletonLock").readlink()).rpartition("-")[2]), 0)
    except (OSError, ValueError):
        return False
    return True


def _is_profile(folder: Path) -> bool:
    return any((folder / name).exists() for name in ("Preferences", "Cookies", "Network/Cookies"))


def _display_names(data_folder: Path | None) -> dict[Path, str]:
    if data_folder is None:
        return {}
    described = local_state(data_folder).get("profile", {}).get("info_cache", {})
    folders = sorted(folder for folder in data_folder.iterdir() if folder.is_dir() and _is_profile(folder))
    return {folder: described.get(folder.name, {}).get("name", folder.name) for folder in folders}


def _data_folder(browser: str) -> Path | None:
    if given := os.environ.get("AGET_CHROME_USER_DATA_DIR"):
        folder = Path(given).expanduser().absolute()
        if not (folder / LOCAL_STATE).is_file():
            retry = "Set AGET_CHROME_USER_DATA_DIR to the folder above the profiles."
            raise AgetError(Code.REQUIRES_USER_ACTION, f"{folder} holds no {LOCAL_STATE!r}.", retry)
        return folder
    if sys.platform == "darwin":
        root, names = Path.home() / "Library/Application Support", ("Google/Chrome", "Chromium")
    elif sys.platform == "win32":
        root, names = Path(os.environ["LOCALAPPDATA"]), ("Google/Chrome/User Data", "Chromium/User Data")
    else:
        root = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
        names = ("google-chrome", "chromium")
    # Where Chromium is the only one installed, it is what people mean by Chrome.
    folders = [root / name for name in (names if browser == "chrome" else names[1:])]
    return next((folder for folder in folders if (folder / LOCAL_STATE).is_file()), None)
