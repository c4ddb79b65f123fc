"""Where the resident process listens. Every command asks this, so it imports little."""

import os

from aget.store import home


def socket_path() -> str:
    return os.path.join(home.current(), "resident", "socket")


def may_be_running() -> bool:
    try:
        return os.name == "posix" and os.path.exists(socket_path())
    except OSError:  # A command that needs the store will say what is wrong with it.
        return False
