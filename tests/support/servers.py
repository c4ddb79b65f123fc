"""Real server programs on loopback."""

import contextlib
import socket
import subprocess

from support.site import wait_until

_reserved = []


def free_port():
    """It stays bound, so that the system gives it to no other test. It refuses connections until a server takes it."""
    _reserved.append(holder := socket.socket())
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    holder.bind(("127.0.0.1", 0))
    return holder.getsockname()[1]


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextlib.contextmanager
def running(command, port, **options):
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, **options) as server:
        try:
            wait_until(lambda: _listens(port) or server.poll() is not None)
            assert server.poll() is None
            yield server
        finally:
            server.terminate()
