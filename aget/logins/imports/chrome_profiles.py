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
    known = {} if profiles.is_path(wanted) else _display_names(_data_folder(browser))
    if profile := profiles.pick(wanted, known):
        return profile
    path = Path(wanted).expanduser().absolute()
    for folder in (path / "Default", path):
        if _is_profile(folder):
            return profiles.readable(folder)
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
    described = local_state(profiles.readable(data_folder)).get("profile", {}).get("info_cache", {})
    folders = sorted(folder for folder in data_folder.iterdir() if folder.is_dir() and _is_profile(folder))
    return {folder: described.get(folder.name, {}).get("name", folder.name) for folder in folders}


def _data_folder(browser: str) -> Path | None:
    if given := os.environ.get("AGET_CHROME_USER_DATA_DIR"):
        folder = Path(given).expanduser().absolute()
        if not (folder / LOCAL_STATE).is_file():
            retry = "Set AGET_CHROME_USER_DATA_DIR to the folder above the profiles."
            raise AgetError(Code.REQUIRES_USER_ACTION, f"{folder} holds no {LOCAL_STATE!r}.", retry)
        return folder
    chrome, *chromiums = _usual_folders()
    if browser == "chrome" and (chrome / LOCAL_STATE).is_file():
        return chrome
    # Where Chromium is the only one installed, it is what people mean by Chrome.
    used = [folder for folder in chromiums if (folder / LOCAL_STATE).is_file()]
    # The move to a snap leaves the earlier folder behind.
    return max(used, key=lambda folder: (folder / LOCAL_STATE).stat().st_mtime, default=None)


def _usual_folders() -> list[Path]:
    """Chrome's, then Chromium's."""
    home = Path.home()
    if sys.platform == "darwin":
        return [home / "Library/Application Support" / name for name in ("Google/Chrome", "Chromium")]
    if sys.platform == "win32":
        root = Path(os.environ["LOCALAPPDATA"])
        return [root / "Google/Chrome/User Data", root / "Chromium/User Data"]
    config = Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config")
    return [config / "google-chrome", config / "chromium", home / "snap/chromium/common/chromium"]
