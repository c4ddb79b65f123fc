"""Real server programs on loopback."""

import contextlib
import socket
import subprocess

from support.site import wait_until


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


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
