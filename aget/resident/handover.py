"""Hands a command line to the warm process, with this process's streams, folder and environment."""

import contextlib
import os
import signal
import socket
import sys

from aget.resident import wire

GREETING_SECONDS = 1


def run_warm() -> int | None:
    """The command's exit code, or None if it has not begun and must run alone."""
    try:
        line, greeting = wire.connect(GREETING_SECONDS)
    except OSError:
        return None
    with line.channel:
        try:
            if not (greeting.get("warm") and _is_taken(line, greeting.get("installation"))):
                return None
        except OSError:
            return None
        return _follow(line)


def _is_taken(line: wire.SocketLine, installation: object) -> bool:
    if installation != wire.installation() or None in (sys.stdin, sys.stdout, sys.stderr):
        return False
    line.channel.settimeout(GREETING_SECONDS)
    line.send({"do": "command"})
    if not line.receive()["ready"]:
        return False
    folder = os.open(".", os.O_RDONLY)
    try:
        socket.send_fds(line.channel, [b"."], [0, 1, 2, folder])
    finally:
        os.close(folder)
    os.umask(umask := os.umask(0o077))
    setting = {"environment": dict(os.environ), "umask": umask, "confinement": wire.confinement()}
    line.send({"argv": sys.argv[1:], **setting})
    if not line.receive()["taken"]:
        return False
    line.channel.settimeout(None)
    # Only this starts it, so a command that gave up waiting is never run twice.
    line.channel.sendall(b"\0")
    return True


def _follow(line: wire.SocketLine) -> int:
    passed_on: list[int] = []

    def pass_on(number: int, _: object) -> None:
        passed_on.append(number)
        with contextlib.suppress(OSError):
            line.channel.send(bytes([number]))

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, pass_on)
    try:
        return int(line.receive()["exit"])
    except OSError:
        if passed_on:  # It ended the command, as it would have ended this process.
            signal.signal(passed_on[-1], signal.SIG_DFL)
            signal.raise_signal(passed_on[-1])
        raise
