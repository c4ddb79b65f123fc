import json
import os
import random
import resource
import shutil
import signal
from collections import Counter
from pathlib import Path

import pytest

from support.cli import read_manifest
from support.site import Reply, page, tree_of_pages, wait_until
from support.spiders import content

LARGE = ["--large", "--delay", 0, "--cache-policy", "off"]


def outcome(folder):
    return [
        (i["index"], i["url"], i["depth"], i["status"], content(i)) for i in read_manifest(folder)["items"]
    ]


@pytest.mark.parametrize("seed", [1, 2])
def test_a_crawl_killed_at_several_moments_ends_as_an_unbroken_one(aget, site, tmp_path, seed):
    options = [tree_of_pages(site, 400), "--limit", 350, *LARGE]
    unbroken = aget.data("crawl", *options, "--output-dir", tmp_path / "unbroken")
    site.seen.clear()
    command = ["crawl", *options, "--output-dir", tmp_path / "run"]
    for moment in sorted(random.Random(seed).sample(range(2, 300), 3)):
        before = len(site.seen)
        with aget.fork(*command) as process:
            wait_until(lambda: len(site.seen) >= max(moment, before + 2))  # noqa: B023
            process.kill()
        command = ["crawl", "--resume", tmp_path / "run"]
    assert aget.data(*command)["summary"] == unbroken["summary"]
    assert outcome(tmp_path / "run") == outcome(tmp_path / "unbroken")
    requests = Counter(path for path in site.paths if path != "/robots.txt")
    assert requests.total() - len(requests) <= 3 * 64


def test_ctrl_c_then_resume_in_a_moved_folder_and_a_second_process_is_refused(aget, site, tmp_path):
    site["/a"], site["/b"], site["/slow"] = page("A"), page("B"), site.stall
    addresses = [site(path) for path in ("/a", "/slow", "/a", "/b")]
    with aget.start(
        "batch", *addresses, "--output-dir", tmp_path / "run", "--max-chars", 3, "--fresh"
    ) as process:
        wait_until(lambda: (tmp_path / "run/items/000003/metadata.json").exists())
        assert "Another aget process" in aget.error("batch", "--resume", tmp_path / "run")["message"]
        process.send_signal(signal.SIGINT)
        assert "aget batch --resume" in process.communicate()[0]
    moved = shutil.move(tmp_path / "run", tmp_path / "moved")
    site["/slow"] = page("Slow")
    items = aget.data("batch", "--resume", moved)["items"]
    assert [item.get("reason") or content(item) for item in items] == ["# A\n", "# S\n", "duplicate", "# B\n"]
    assert Counter(site.paths) == {"/a": 1, "/b": 1, "/slow": 2}


def test_a_full_disk_stops_the_run_and_loses_no_page(aget, site, tmp_path):
    def cap_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    options = [tree_of_pages(site, 60), "--limit", 60, *LARGE, "--output-dir", tmp_path]
    assert aget.error("crawl", *options, preexec_fn=cap_files)["code"] == "io_error"
    assert [item["url"] for item in aget.data("crawl", "--resume", tmp_path)["items"]] == [
        site(f"/{n}") for n in range(60)
    ]


def test_failures_are_retried_on_request_and_the_limit_can_rise(aget, site, tmp_path):
    site["/"], site["/a"] = page("Home", "/a", "/b"), Reply(status=500)
    aget("crawl", site(), "--limit", 2, "--output-dir", tmp_path, code=1)
    site["/a"], site["/b"], site["/c"] = page("A", "/c"), page("B"), page("C")
    assert aget.data("crawl", "--resume", tmp_path, code=1)["summary"]["failed"] == 1
    data = aget.data("crawl", "--resume", tmp_path, "--retry-failed", "--limit", 9)
    assert [item["title"] for item in data["items"]] == ["Home", "A", "B", "C"]
    assert aget.data("crawl", "--resume", tmp_path)["items"] == data["items"]
    assert site.paths.count("/") == 1


def test_what_cannot_be_resumed_says_why(aget, site, tmp_path):
    site["/"] = page("Home")
    assert "no run" in aget.error("crawl", "--resume", tmp_path)["message"]
    aget("batch", site().replace("//", "//me:hunter2@"), "--output-dir", tmp_path)
    assert all(b"hunter2" not in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
    assert "password" in aget.error("batch", "--resume", tmp_path)["message"]
    assert "batch --resume" in aget.error("crawl", "--resume", tmp_path)["retry"]
    assert "--full-page" in aget.error("batch", "--resume", tmp_path, "--full-page")["message"]


def test_jsonl_streams_each_page_before_the_run_ends(aget, site):
    site["/a"], site["/slow"] = page("A"), site.stall
    with aget.start("batch", site("/a"), site("/slow"), "--jsonl") as process:
        assert json.loads(process.stdout.readline())["content"].startswith("# A")
        os.kill(process.pid, signal.SIGINT)
        out, err = process.communicate()
    assert (out, err[:11]) == ("", "Interrupted")


def titles(data):
    return [item["title"] for item in data["items"]]


def test_pages_keep_their_numbers_through_a_retry_and_a_higher_limit(aget, site, tmp_path):
    site["/"], site["/a"], site["/b"] = page("Home", "/a", "/b"), Reply(status=500), page("B", "/c", "/d")
    site["/c"], site["/d"], site["/e"] = page("C"), page("D"), page("E")
    aget("crawl", site(), "--limit", 4, "--output-dir", tmp_path, code=1)
    site["/a"] = page("A", "/e")
    aget("crawl", "--resume", tmp_path, "--retry-failed")
    assert titles(aget.data("crawl", "--resume", tmp_path, "--limit", 9)) == ["Home", *"ABCED"]


def test_a_resumed_crawl_stops_while_robots_txt_is_down(aget, site, tmp_path):
    aget("crawl", tree_of_pages(site, 4), "--limit", 4, "--fresh", "--output-dir", tmp_path)
    shutil.rmtree(tmp_path / "items/000002")
    site["/robots.txt"] = Reply(status=500)
    assert "robots.txt" in aget.error("crawl", "--resume", tmp_path)["message"]
    site["/robots.txt"] = Reply(status=404)
    assert aget.data("crawl", "--resume", tmp_path)["summary"]["succeeded"] == 4


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ('{"found":[1,', '{"found":[2,'),
        ('"status":"ok"', '"status":7'),
        ('{"targets":[[4,', '{"targets":[["4",'),
    ],
)
def test_a_damaged_journal_or_an_emptied_file_costs_only_a_second_fetch(aget, site, tmp_path, old, new):
    aget("crawl", tree_of_pages(site, 9), "--limit", 7, "--output-dir", tmp_path)
    journal = tmp_path / "journal.jsonl"
    journal.write_text(journal.read_text().replace(old, new))
    (tmp_path / "items/000000/content.md").write_text("")
    items = aget.data("crawl", "--resume", tmp_path, "--limit", 9)["items"]
    assert [content(item).splitlines()[0] for item in items] == [f"# Page {n}" for n in range(9)]


def test_prune_spares_a_run_that_is_being_resumed(aget, site):
    site["/"] = Reply(status=500)
    folder = Path(aget.data("batch", site(), code=1)["artifacts"]["manifest"]).parent
    site["/"] = site.stall
    with aget.start("batch", "--resume", folder, "--retry-failed") as process:
        try:
            wait_until(lambda: len(site.seen) == 2)
            assert aget.data("artifacts", "prune", "--keep-last", 0, "--yes")["deleted"] == []
        finally:
            process.kill()
