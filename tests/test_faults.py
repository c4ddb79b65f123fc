"""Servers that misbehave, and output that cannot be written."""

import gzip
import json
from pathlib import Path

from support.site import Reply, page, redirect, tree_of_pages
from support.spiders import batch, in_reactor


def without_length(body):
    def route(request):
        request.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nConnection: close\r\n\r\n" + body)

    return route


def coded(body, coding):
    return Reply(body, headers={"Content-Encoding": coding})


@in_reactor
async def test_a_broken_response_fails_with_its_cause(site):
    causes = {
        "malformed address": redirect("http://127.0.0.1:99999/"),
        "only a part": Reply("<p>Half", 206, {"Content-Range": "bytes 0-6/900"}),
        "did not ask for": coded(b"\x1f\x9d\x90", "compress"),
        "deflate body is corrupt": coded(gzip.compress(b""), "deflate, gzip"),
        "more than 100,000 streams": coded(gzip.compress(b"") * 1_000_000, "gzip"),
        "times over": coded(b"x", ",".join(["gzip"] * 50)),
    }
    for number, reply in enumerate(causes.values()):
        site[f"/{number}"] = reply
    for cause, item in zip(causes, await batch(*(site(f"/{n}") for n in range(len(causes)))), strict=True):
        assert cause in item["error"]["message"]


@in_reactor
async def test_odd_but_whole_responses_succeed(site):
    site["/policy"] = Reply(page("A"), headers={"Content-Security-Policy": "a" * 40_000})
    site["/range"] = Reply("<p>Full", 206, {"Content-Range": "bytes 0-6/7"})
    site["/old"] = without_length(b"<html><p>All of it</p></HTML>")
    items = await batch(*map(site, site.routes))
    assert [(item["status"], item.get("warnings")) for item in items] == [("ok", None)] * 3


@in_reactor
async def test_a_page_that_may_be_cut_off_says_so_and_is_not_cached(site):
    site["/"] = without_length(b"<html><p>Half of")
    for _ in range(2):
        (item,) = await batch(site())
        assert "cut off" in item["warnings"][0]
        assert item["cache"]["status"] == "miss"


def test_jsonl_has_a_record_for_skipped_rows_too(aget, site):
    site["/a"] = page("A")
    addresses = map(site, ["/a", "/a", "/missing", "/b"])
    lines = aget(
        "batch", *addresses, "--jsonl", "--fail-fast", "--concurrency", 1, code=1
    ).stdout.splitlines()
    assert {record["index"]: record.get("reason", record["status"]) for record in map(json.loads, lines)} == {
        0: "ok",
        1: "duplicate",
        2: "failed",
        3: "fail_fast",
    }


def test_jsonl_into_a_full_disk_stops_and_resumes_with_every_record(aget, site, tmp_path):
    command = ["crawl", tree_of_pages(site, 4), "--limit", 4, "--output-dir", tmp_path / "run", "--jsonl"]
    with Path("/dev/full").open("w") as full:
        assert "Cannot use standard output" in aget(*command, stdout=full, code=1).stderr
    assert len(aget("crawl", "--resume", tmp_path / "run", "--jsonl").stdout.splitlines()) == 4
