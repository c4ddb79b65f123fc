"""Makes requests of the resident process, and starts it for the two that may."""

import os
import subprocess
import sys
import threading
import time
from pathlib import Path

from aget.envelope import Json
from aget.errors import AgetError, Code, Reason, usage_error
from aget.resident import wire
from aget.resident.address import may_be_running, socket_path
from aget.store import files

PATIENCE_SECONDS = 20
RETRY_SECONDS = 0.02
MAX_FAILED_STARTS = 3
DEFAULT_BROWSER = "default"
BROWSER_IDLE_SECONDS = 1800


def reach() -> tuple[wire.SocketLine, bool] | None:
    """A line to the process if it runs, and whether it is of this installation."""
    if not may_be_running():
        return None
    try:
        line, greeting = wire.connect(PATIENCE_SECONDS)
    except OSError:
        return None
    return line, greeting.get("installation") == wire.installation()


def reach_or_start() -> wire.SocketLine:
    """One of another version is replaced, unless it holds browsers."""
    require_posix()
    deadline, failures = time.monotonic() + PATIENCE_SECONDS, 0
    process: subprocess.Popen[bytes] | None = None
    while time.monotonic() < deadline and failures < MAX_FAILED_STARTS:
        if reached := reach():
            line, is_same = reached
            if is_same:
                return line
            if ask(line, {"do": "cool"})["browsers"]:
                raise other_version()
        elif process is None or process.returncode is not None:  # It yields to one that is still ending.
            failures += bool(process and process.returncode)
            process = _start()
        time.sleep(RETRY_SECONDS)
    message = f"aget's resident process did not answer on {socket_path()}."
    raise AgetError(Code.BACKEND_UNAVAILABLE, message, "AGET_HOME must be on a disk that can hold a socket.")


def ask(line: wire.SocketLine, request: Json) -> Json:
    return checked(exchange(line, request))


def exchange(line: wire.SocketLine, request: Json) -> Json:
    with line.channel:
        try:
            line.send(request)
            return line.receive()
        except OSError:
            raise ended() from None


def checked(reply: Json) -> Json:
    if "error" in reply:
        raise AgetError.from_json(reply["error"])
    return reply


def require_posix() -> None:
    if os.name != "posix":
        raise AgetError(Code.BACKEND_UNAVAILABLE, "This needs Linux or macOS.", "On Windows, use WSL.")


def not_open(name: str, others: list[str]) -> AgetError:
    message = f"No browser named {name!r} is open. One closes by itself when left idle."
    return usage_error(message, f"Open one{f', or give --name {others[0]}' if others else ''}.")


def ended() -> AgetError:
    return AgetError(Reason.INTERNAL, "aget's resident process ended unexpectedly.", "Try again.")


def other_version() -> AgetError:
    message = "Another version of aget holds the open browsers."
    return AgetError(Code.BACKEND_UNAVAILABLE, message, "To close them, run aget warm stop.")


def environment() -> dict[str, str]:
    """The caller's, made to hold in another folder."""
    return dict(os.environ) | {"AGET_HOME": str(files.home())}


def setting() -> Json:
    """What a browser inherits from the process that opens it."""
    os.umask(umask := os.umask(0o077))
    return {"cwd": str(Path.cwd()), "env": dict(os.environ), "umask": umask}


def _start() -> "subprocess.Popen[bytes]":
    files.make_folder(Path(socket_path()).parent).chmod(0o700)
    process = subprocess.Popen(
        [sys.executable, "-P", "-m", "aget.resident.server"],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        cwd="/",
        env=environment(),
        start_new_session=True,
    )
    threading.Thread(target=process.wait, daemon=True).start()
    return process
