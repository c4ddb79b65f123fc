"""Every command that the manual shows with its output is run, and must print that."""

import runpy
import subprocess
import sys
import urllib.request

import pytest

from support.cli import ROOT

SCRIPT = runpy.run_path(str(ROOT / "scripts/transcripts.py"))
replay, steady, practice_site = SCRIPT["replay"], SCRIPT["steady"], SCRIPT["practice_site"]
PAGES = [
    page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))] if "```console" in page.read_text()
]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_shows_real_output(page):
    shown = page.read_text()
    assert steady(replay(shown)) == steady(shown), (
        f"If the change is right, run scripts/transcripts.py {page}"
    )


def test_invented_output_is_replaced_by_the_real():
    page = "Save it as `a.txt`:\n\n```text\nreal\n```\n\n```console\n$ cat \\\n  a.txt >&2\n{}\n```\n"
    assert replay(page.format("invented")) == page.format("real")


def test_a_transcript_names_no_other_site():
    with pytest.raises(ValueError, match="only the practice site"):
        replay("```console\n$ echo https://example.com/\n```\n")


def test_only_ids_and_times_may_vary():
    line = (
        'run-{0}-{0}, {0}s old, Process: {0}. "timing_ms":{{"total":{0}}}, {1} tokens, "data":{{"total":{1}}}'
    )
    assert steady(line.format(1, 5)) == steady(line.format(22, 5))
    assert steady(line.format(1, 5)).count("5") == 2


def test_the_practice_site_names_its_address_and_refuses_a_taken_port():
    with practice_site() as (port, greeting):
        assert f"http://localhost:{port}/" in greeting
        command = [sys.executable, ROOT / "examples/practice_site.py", port]
        second = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert second.returncode == 1
    assert "Name another" in second.stderr


@pytest.mark.parametrize(("password", "path"), [("practice", "/account"), ("wrong", "/login")])
def test_the_tutorials_password_logs_in(password, path):
    browser = urllib.request.build_opener(urllib.request.HTTPCookieProcessor())
    with (
        practice_site() as (port, _),
        browser.open(f"http://127.0.0.1:{port}/login", f"password={password}".encode()) as reply,
    ):
        assert reply.url.endswith(path)
