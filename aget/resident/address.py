"""Where the resident process listens. Every command asks this, so it imports nothing."""

import os


def socket_path() -> str:
    home = os.path.expanduser(os.environ.get("AGET_HOME") or "~/.aget")
    return os.path.join(home, "resident", "socket")


def may_be_running() -> bool:
    return os.name == "posix" and os.path.exists(socket_path())
