"""What the benchmarks share: Debian's manuals on loopback, and timing of whole processes."""

import contextlib
import socket
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import lxml.html
from markdown_it import MarkdownIt

BIN = Path(sys.executable).parent
MANUALS = {
    "python": Path("/usr/share/doc/python3.11/html"),
    "postgresql": Path("/usr/share/doc/postgresql-doc-15/html"),
}


# Without a max-age, aget would not answer for a local address from its cache.
_SERVER = """
import functools, sys
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

class Handler(SimpleHTTPRequestHandler):
    def end_headers(self):
        self.send_header("Cache-Control", "max-age=86400")
        super().end_headers()

handler = functools.partial(Handler, directory=sys.argv[2])
ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), handler).serve_forever()
"""


def manual(name: str) -> Path:
    if not MANUALS[name].is_dir():
        sys.exit("Install the manuals first: apt-get install python3.11-doc postgresql-doc-15")
    return MANUALS[name]


@contextlib.contextmanager
def serve(folder: Path) -> Iterator[str]:
    """Serve a folder from another process, and yield its origin."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    command = [sys.executable, "-c", _SERVER, str(port), folder]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            for _ in range(200):
                with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.05)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()


def shell(command: str) -> Callable[[], bytes]:
    def run() -> bytes:
        if not (output := subprocess.run(command, shell=True, check=True, capture_output=True).stdout):
            sys.exit(f"No output from: {command}")
        return output

    return run


def race(contenders: dict[str, Callable[[], object]], rounds: int) -> dict[str, float]:
    """Print median wall times beside the first contender's. Turns alternate, after one unmeasured round."""
    samples: dict[str, list[float]] = {name: [] for name in contenders}
    for _ in range(rounds + 1):
        for name, run in contenders.items():
            started = time.perf_counter()
            run()
            samples[name].append(time.perf_counter() - started)
    medians = {name: statistics.median(times[1:]) for name, times in samples.items()}
    peer = next(iter(medians.values()))
    for name, seconds in medians.items():
        print(f"{name:36} {seconds:7.3f} s  {seconds / peer:5.2f}x")
    return medians


def peak_memory(command: str) -> tuple[float, float]:
    """Seconds, and the most megabytes that a command and its descendants held at once (their PSS)."""
    import psutil

    peak, started = 0, time.perf_counter()
    with psutil.Popen(command, shell=True, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                peak = max(peak, sum(p.memory_full_info().pss for p in process.children(recursive=True)))
            time.sleep(0.5)
    if process.returncode:
        sys.exit(f"Failed: {command}")
    return time.perf_counter() - started, peak / 1e6


def as_rendered(markdown: str) -> lxml.html.HtmlElement:
    """What a CommonMark renderer with tables makes of it."""
    renderer = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"])
    return lxml.html.fragment_fromstring(renderer.render(markdown), create_parent=True)
