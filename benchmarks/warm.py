"""Uncached gets through `aget warm` and `aget mcp`, and memory over many calls and many actions."""

import json
import os
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import psutil
from anyio.from_thread import start_blocking_portal
from harness import BIN, manual, race, serve, shell
from mcp import Client, StdioServerParameters
from rendering import build

CALLS, ACTIONS, READINGS = 1000, 200, 5
RENDER_EVERY = 20
# From the first reading to the last. Chrome's own caches and collector move a reading by less.
MAX_GROWTH = 1.1
# A round of the manual, which comes back to its first page.
ROUND = [
    "click 'css=.sphinxsidebar a[title=\"next chapter\"]'",
    "read --outline",
    "back",
    "type 'css=.document + .related input[name=q]' json",
    "goto /library/csv.html",
    "scroll bottom",
    "look --query reader",
    "back",
]


def status() -> dict:
    return json.loads(shell(f"{BIN}/aget warm status --envelope json")())["data"]


def time_plain(url: str) -> None:
    server = StdioServerParameters(command=f"{BIN}/aget", args=["mcp", "--allow-local"], env=dict(os.environ))
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server)) as client:

        def get() -> None:
            assert not portal.call(client.call_tool, "get", {"url": url, "fresh": True}).is_error

        contenders = {
            "curl | trafilatura --markdown": shell(f"curl -s {url} | {BIN}/trafilatura --markdown"),
            "aget get, warm and uncached": shell(f"{BIN}/aget get {url} --fresh"),
            "aget mcp, warm and uncached": get,
        }
        race(contenders, rounds=11)


def time_rendered(url: str, cold_home: Path) -> None:
    get = f"{BIN}/aget get {url} --fresh"
    race({"rendered, cold": shell(f"AGET_HOME={cold_home} {get}"), "rendered, warm": shell(get)}, rounds=7)


def watch_memory(name: str, count: int, call: Callable[[int], object]) -> bool:
    """Whether the PSS of the resident process and all below it is flat. A new worker would hide a leak."""
    resident = psutil.Process(status()["pid"])
    workers, readings = resident.children(), []
    for number in range(1, count + 1):
        call(number)
        if number % (count // READINGS) == 0:
            held = [resident, *resident.children(recursive=True)]
            readings.append(round(sum(map(_pss, held)) / 1e6))
    assert all(worker.is_running() for worker in workers)
    print(f"MB after each {count // READINGS} of {count} {name}: {readings}")
    return readings[-1] <= readings[0] * MAX_GROWTH


def _pss(process: psutil.Process) -> int:
    try:
        return process.memory_full_info().pss
    except psutil.Error:  # A tab has just closed.
        return 0


if __name__ == "__main__":
    with (
        serve(manual("python")) as origin,
        tempfile.TemporaryDirectory() as scratch,
        serve(folder := Path(scratch)) as apps,
    ):
        os.environ["AGET_HOME"] = f"{folder}/home"
        build(folder, 1)
        plain, rendered = f"{origin}/library/json.html", f"{apps}/0.html"

        def get(number: int) -> None:
            shell(f"{BIN}/aget get {plain if number % RENDER_EVERY else rendered}?{number} --fresh")()

        shell(f"{BIN}/aget warm start")()
        try:
            time_plain(plain)
            time_rendered(rendered, folder / "cold")
            before = status()["served"]
            is_flat = watch_memory("gets", CALLS, get)
            print(f"The warm process served {status()['served'] - before} of them.")
        finally:
            shell(f"{BIN}/aget warm stop")()

        def act(number: int) -> None:
            shell(f"{BIN}/aget browse {ROUND[(number - 1) % len(ROUND)]}")()

        shell(f"{BIN}/aget browse open {plain} --allow-actions")()
        try:
            is_flat &= watch_memory("actions", ACTIONS, act)
        finally:
            shell(f"{BIN}/aget browse close")()
    if not is_flat:
        sys.exit("Memory grew.")
