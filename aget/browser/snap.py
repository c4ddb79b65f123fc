"""A browser that is a snap has a `/tmp` of its own, and may not use a hidden folder of the home."""

import re
from pathlib import Path

_SCRIPT_BYTES = 16_384
_LAUNCH = re.compile(rb"^[ \t]*exec\s+\S*/snap/bin/([\w-]+)", re.MULTILINE)


def shared_folder(command: str) -> Path | None:
    """Where aget can put a profile for this browser. None if it is no snap, and any place will do."""
    name = _snap_of(Path(command))
    return Path.home() / "snap" / name / "common/aget" if name else None


def _snap_of(command: Path) -> str | None:
    """A snap's command is a link to `snap`, named after it. Ubuntu's `chromium-browser` runs that."""
    while command.is_symlink():
        if (target := command.parent / command.readlink()).name == "snap":
            return command.name.partition(".")[0]
        command = target
    with command.open("rb") as file:
        launch = _LAUNCH.search(file.read(_SCRIPT_BYTES))
    return launch[1].decode() if launch else None
