"""Time from nothing running to the first view of a page: `aget browse open` beside Playwright's MCP server.

Usage: browse_open.py PLAYWRIGHT_MCP [ROUNDS]

Both start their processes and the same Chromium anew in each round, and open one small page on loopback.
The server is spoken to directly, so no client's start-up counts against it. Closing is not timed.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from harness import BIN, serve

from aget.browser import chrome

PAGE = (
    "<!doctype html><title>Orders</title><main><h1>Orders</h1><p>Three are open.</p><button>Refresh</button>"
)
HELLO = {
    "protocolVersion": "2025-06-18",
    "capabilities": {},
    "clientInfo": {"name": "benchmark", "version": "1"},
}


def by_aget(url: str, folder: str) -> float:
    def aget(*words: str) -> str:
        environment = os.environ | {"AGET_HOME": f"{folder}/home"}
        return subprocess.check_output([BIN / "aget", *words], text=True, env=environment, timeout=120)

    started = time.perf_counter()
    try:
        assert "Refresh" in aget("browse", "open", url, "--allow-actions")
        seconds = time.perf_counter() - started
        aget("browse", "close")
    finally:
        aget("warm", "stop")
    return seconds


def by_playwright(url: str, folder: str, program: str) -> float:
    command = [program, "--headless", "--isolated", "--executable-path", chrome.require()]
    command += ["--sandbox" if chrome.can_sandbox() else "--no-sandbox"]
    started = time.perf_counter()
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, cwd=folder
    ) as server:

        def send(**message: object) -> None:
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)

        def ask(method: str, **params: object) -> str:
            send(id=method + str(params.get("name")), method=method, params=params)
            return next(line for line in server.stdout if "id" in json.loads(line))

        ask("initialize", **HELLO)
        send(method="notifications/initialized")
        if "Refresh" not in ask("tools/call", name="browser_navigate", arguments={"url": url}):
            assert "Refresh" in ask("tools/call", name="browser_snapshot", arguments={})
        seconds = time.perf_counter() - started
        ask("tools/call", name="browser_close", arguments={})
    return seconds


def main(playwright_mcp: str, rounds: str = "7") -> None:
    with tempfile.TemporaryDirectory() as folder, serve(Path(folder)) as origin:
        Path(folder, "index.html").write_text(PAGE)
        times = [
            (by_aget(origin, folder), by_playwright(origin, folder, playwright_mcp))
            for _ in range(int(rounds))
        ]
    ours, theirs = map(statistics.median, zip(*times, strict=True))
    print(f"aget {ours:.2f} s, Playwright MCP {theirs:.2f} s, {ours / theirs:.2f}x (medians of {rounds})")


if __name__ == "__main__":
    main(*sys.argv[1:])
