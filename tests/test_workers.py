"""One page that is too much fails alone, and leaves no process behind."""

import asyncio
import contextlib
import json
import os
import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import aget as api
from aget.workers import pool
from support import pdf
from support.cli import read_manifest
from support.clock import SkippingAget
from support.processes import marked
from support.site import Reply, page, wait_until

# A user's converter, which lets a page say what its worker should do.
CONVERTER = """
import os, pathlib, re, subprocess, time
from markdownify import MarkdownConverter

class Obedient(MarkdownConverter):
    def convert(self, html):
        if "Stuck" in html:
            subprocess.Popen(["sleep", "1000"])
            with pathlib.Path(__file__).with_name("stuck").open("a") as marks:
                marks.write("x")
            re.match("(a|a)+b", "a" * 36)
        if "Slow" in html:
            time.sleep(3)
        if "Crash" in html:
            os.kill(os.getpid(), 9)
        return super().convert(html)
"""
OBEDIENT = ("--markdown-converter", "obedient.Obedient")
HUGE = {
    "table": lambda: "<table>" + "<tr><td>a cell<td>another cell" * 1_700_000,
    "links": lambda: (
        "<script></script>" + "".join(f'<a href="/page/{n}">Page {n}</a>' for n in range(1_300_000))
    ),
}


@pytest.fixture
def stuck(site, tmp_path, monkeypatch):
    """The file that gets a letter each time that `/stuck` holds a worker."""
    (tmp_path / "obedient.py").write_text(CONVERTER)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=":")
    monkeypatch.syspath_prepend(tmp_path)
    site["/stuck"], site["*"] = page("Stuck"), page("Small")
    return tmp_path / "stuck"


@pytest.fixture
def book(site):
    sheet = pdf.lines(50, 750, *["A line of a long book, which goes on for some words more."] * 60)
    site["/book"], site["*"] = Reply(pdf.build(*[sheet] * 2000), type="application/pdf"), page("Small")
    return site("/book")


def outcomes(folder):
    return [item.get("error", {}).get("code", item["status"]) for item in read_manifest(folder)["items"]]


def workers(home):
    """A forked worker has its parent's command line, so it is known by its offer to be killed first."""
    found = set()
    for pid in marked(str(home)):
        with contextlib.suppress(OSError):
            if Path(f"/proc/{pid}/oom_score_adj").read_text() == "1000\n" and os.getpgid(pid) == pid:
                found.add(pid)
    return found


@pytest.mark.parametrize("kind", HUGE)
def test_a_huge_page_ends_at_its_deadline(aget, site, home, kind):
    site["/"] = HUGE[kind]()
    assert aget.error("get", site(), "--timeout", 2)["code"] in ("timeout", "limit_exceeded")
    assert not workers(home)


def test_ctrl_c_stops_a_long_pdf_and_leaves_it_to_be_resumed(aget, site, book, tmp_path, home):
    with aget.start("batch", book, site("/small"), "--output-dir", tmp_path / "out") as process:
        wait_until(lambda: list(tmp_path.glob("out/**/content.md")))
        process.send_signal(signal.SIGINT)
        assert process.wait(50) == 130
    assert not workers(home)
    site["/book"] = page("Shorter")
    aget("batch", "--resume", tmp_path / "out")
    assert outcomes(tmp_path / "out") == ["ok", "ok"]


def test_small_pages_pass_pages_that_hold_every_core(aget, site, stuck, tmp_path):
    urls = [site("/stuck?1"), site("/stuck?2"), site("/a"), site("/b")]
    options = ["--timeout", 500, "--jsonl", "--output-dir", tmp_path / "out"]
    with SkippingAget(500, "batch", *urls, *OBEDIENT, *options) as process:
        try:
            passed = [process.stdout.readline(), process.stdout.readline()]
            wait_until(lambda: stuck.exists() and stuck.read_text() == "xx")
            process.skip()
            rest = process.communicate(timeout=120)[0].splitlines()
        finally:
            process.kill()
    assert process.returncode == 1
    assert outcomes(tmp_path / "out") == ["timeout", "timeout", "ok", "ok"]
    assert ["stuck" in line for line in passed + rest[:2]] == [False, False, True, True]


def test_waiting_for_a_worker_is_free(aget, site, stuck, tmp_path):
    site["*"] = page("Slow")
    urls = [site(f"/{number}") for number in range(12)]
    aget("batch", *urls, *OBEDIENT, "--timeout", 9, "--concurrency", 4, "--output-dir", tmp_path / "out")
    assert outcomes(tmp_path / "out") == ["ok"] * 12


def test_a_page_that_exhausts_memory_or_crashes_fails_alone(aget, site, stuck, tmp_path):
    site["/0"], site["/1"] = HUGE["table"](), page("Crash")
    urls, env = [site(f"/{number}") for number in range(15)], {"AGET_PAGE_MEMORY_MB": "300"}
    aget("batch", *urls, *OBEDIENT, "--output-dir", tmp_path / "out", env=env, code=1)
    assert outcomes(tmp_path / "out") == ["limit_exceeded", "extraction_failed", *["ok"] * 13]


def test_a_bad_memory_limit_is_explained(aget):
    assert "AGET_PAGE_MEMORY_MB" in aget("get", "raw:<p>Hi", env={"AGET_PAGE_MEMORY_MB": "2G"}, code=1).stderr


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL])
def test_a_busy_worker_and_its_programs_end_with_aget(aget, site, stuck, home, ending):
    with aget.start("get", site("/stuck"), *OBEDIENT) as process:
        wait_until(stuck.exists)
        assert len(marked(str(home))) == 3
        process.send_signal(ending)
        assert process.wait(50) == (130 if ending == signal.SIGINT else -ending)
        wait_until(lambda: not marked(str(home)))


def test_a_call_passes_a_stuck_one_and_cancelling_stops_the_work(site, stuck, home):
    async def scenario():
        call = asyncio.create_task(api.get_async(site("/stuck"), markdown_converter=OBEDIENT[1]))
        await asyncio.to_thread(wait_until, stuck.exists)
        (busy,) = workers(home)
        assert "# Small" in (await api.get_async(site("/small"))).content
        assert busy in workers(home)
        call.cancel()
        await asyncio.to_thread(wait_until, lambda: busy not in workers(home), 40)
        assert "# Small" in (await api.get_async(site("/other"))).content

    # The tests' own thread is inside the reactor's loop.
    with ThreadPoolExecutor(1) as thread:
        thread.submit(asyncio.run, scenario()).result()


def test_all_callers_share_one_cap_on_workers():
    calls = pool.cores() + pool.SPARE_WORKERS + 2
    with ThreadPoolExecutor(calls) as threads:
        slow = "__import__('time').sleep(1.2) or __import__('os').getpid()"
        pids = set(threads.map(lambda _: pool.call(eval, slow), range(calls)))
    pool.trim()
    assert os.getpid() not in pids
    assert len(pids) <= calls - 2


def test_a_worker_has_a_callers_environment_for_that_call_alone(monkeypatch):
    pid = pool.call(os.getpid)
    monkeypatch.setenv("ONE_CALLERS", "secret")
    assert pool.call(os.getenv, "ONE_CALLERS") == "secret"
    monkeypatch.delenv("ONE_CALLERS")
    assert (pool.call(os.getenv, "ONE_CALLERS"), pool.call(os.getpid)) == (None, pid)
    pool.trim()


def test_ctrl_c_kills_the_search_of_a_run_and_leaves_no_part_of_its_index(aget, site, tmp_path, home):
    site["/"], out = page("Small"), tmp_path / "out"
    aget("batch", site(), "--output-dir", out)
    (content,) = out.glob("items/*/content.md")
    content.write_text("".join(f"# Part {n}\n\nSome words on topic{n}.\n\n" for n in range(300_000)))
    with aget.start("search", "--manifest", out, "--query", "words") as process:
        wait_until(lambda: list(out.glob(".aget-*.tmp")) and workers(home))
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 130
    assert not workers(home)
    assert not list(out.glob(".aget-*.tmp"))


def test_a_query_on_a_stored_page_has_a_deadline(aget, site):
    rows = [{"id": number, "name": f"name{number}", "tags": ["a", "b"]} for number in range(300_000)]
    site["/"] = Reply(json.dumps(rows), type="application/json")
    aget("get", site(), "--max-chars", 100)
    assert aget.error("read", "last", "--query", "name77", "--timeout", 1)["code"] == "timeout"
