import gzip
import socket
import time

import pytest

from aget.errors import AgetError
from support.site import Reply, page, redirect
from support.spiders import batch, content, in_reactor


def cut_off(request):
    request.send(Reply("<p>Half", headers={"Content-Length": 100}))


def drip(request):
    request.send(Reply(headers={"Content-Length": 1000}))
    for _ in range(200):
        request.wfile.write(b"x")
        time.sleep(0.1)


def slow_hop(request):
    time.sleep(0.8)
    return redirect("/slow")


@in_reactor
async def test_each_bad_page_fails_alone_with_its_cause(site, tmp_path):
    (secret := tmp_path / "secret.html").write_text("<p>Secret")
    zipped = {"Content-Encoding": "gzip"}
    routes = {
        "/loop": (redirect("/loop"), "extraction_failed"),
        "/to-file": (redirect(secret.as_uri()), "extraction_failed"),
        "/to-local": (redirect("local://input"), "extraction_failed"),
        "/cut": (cut_off, "extraction_failed"),
        "/hang-up": (lambda request: None, "extraction_failed"),
        "/cut-gzip": (
            Reply(gzip.compress(bytes(range(32, 127)) * 99)[:-20], headers=zipped),
            "extraction_failed",
        ),
        "/bomb": (Reply(gzip.compress(b" " * 65 * 2**20, 1), headers=zipped), "limit_exceeded"),
        "/huge": (Reply(headers={"Content-Length": 2**30}), "limit_exceeded"),
        "/image": (Reply(b"\x89PNG\r\n\x1a\n", type="image/png"), "unsupported_content"),
        "/gone": (Reply("<p>Gone for good", 410), "http_error"),
    }
    for path, (reply, _) in routes.items():
        site[path] = reply
    site["/good"] = page("Good")
    with socket.socket() as dead:
        dead.bind(("127.0.0.1", 0))
        bad = [
            f"http://127.0.0.1:{dead.getsockname()[1]}/",
            "not a url",
            "ftp://h/",
            "http://[",
            "file:///no/such",
        ]
        *failed, good = await batch(*map(site, routes), *bad, site("/good"), concurrency=8)
    expected = [code for _, code in routes.values()] + ["extraction_failed"] * len(bad)
    assert [item["error"]["code"] for item in failed] == expected
    assert content(failed[len(routes) - 1]) == "Gone for good\n"
    assert content(good).startswith("# Good")
    assert site.paths.count("/loop") == 11


@in_reactor
async def test_a_page_has_one_timeout_however_its_server_spends_it(site):
    site["/stall"], site["/drip"], site["/slow"] = site.stall, drip, slow_hop
    items = await batch(site("/stall"), site("/drip"), site("/slow"), "raw:<p>Good", timeout=3, concurrency=8)
    assert [item.get("error", {}).get("code") for item in items] == ["timeout"] * 3 + [None]


@in_reactor
async def test_only_identical_strings_are_duplicates(site):
    site["/a"] = page("A")
    items = await batch(site("/a"), site("/a"), site("/a#x"), "raw:<p>Raw")
    assert [(item["status"], item.get("reason")) for item in items] == [
        ("ok", None),
        ("skipped", "duplicate"),
        ("ok", None),
        ("ok", None),
    ]


@in_reactor
async def test_fail_fast_starts_nothing_more(site):
    items = await batch(*(site(f"/{n}") for n in range(4)), concurrency=1, fail_fast=True)
    assert [item.get("reason") for item in items] == [None, "fail_fast", "fail_fast", "fail_fast"]
    assert site.paths == ["/0"]


@in_reactor
async def test_many_pages_go_through_the_pool(site):
    site["*"] = lambda request: page(f"Page {request.path[1:]}")
    items = await batch(*(site(f"/{n}") for n in range(20)), "raw:" + "<div>" * 3000, concurrency=4)
    assert [content(item).splitlines()[0] for item in items[:-1]] == [f"# Page {n}" for n in range(20)]
    assert items[-1]["error"]["code"] == "limit_exceeded"


@in_reactor
async def test_a_second_run_replaces_only_the_first_runs_files(tmp_path):
    out = tmp_path / "out"
    await batch("raw:a", "raw:b", "raw:c", output_dir=out)
    mine = [out / "notes.txt", out / "items/000001/notes.txt"]
    for path in mine:
        path.write_text("mine")
    await batch("raw:d", output_dir=out)
    assert [path.read_text() for path in mine] == ["mine", "mine"]
    assert [path.read_text() for path in out.glob("items/*/content.md")] == ["d\n"]


@pytest.mark.parametrize("name", ["manifest.json", "journal.jsonl", "items/000000/content.md"])
@in_reactor
async def test_someone_elses_file_is_never_overwritten(tmp_path, name):
    (path := tmp_path / "out" / name).parent.mkdir(parents=True)
    path.write_text('{"mine": true}')
    with pytest.raises(AgetError, match="no record of writing it"):
        await batch("raw:a", output_dir=tmp_path / "out")
    assert path.read_text() == '{"mine": true}'
