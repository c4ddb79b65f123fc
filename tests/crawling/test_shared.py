import json
import shutil
import subprocess
import time
from collections import Counter

import pytest
import redis

from aget.store import journal
from support.cli import read_manifest
from support.servers import free_port
from support.sessions import save_session
from support.site import page, tree_of_pages, wait_until
from support.spiders import content


def worker(start, limit, redis_url, folder):
    return ["crawl", start, "--limit", limit, "--redis", redis_url, "--job", "a", "--output-dir", folder]


def test_two_workers_one_killed_end_with_every_page_once(aget, site, redis_url, tmp_path):
    start = tree_of_pages(site, 200)
    for path, html in list(site.routes.items()):
        site[path] = lambda request, html=html: time.sleep(0.05) or html
    command = [
        "crawl",
        start,
        "--large",
        "--limit",
        150,
        "--delay",
        0,
        "--concurrency",
        2,
        "--redis",
        redis_url,
        "--job",
        "docs",
    ]
    folders = [tmp_path / "killed", tmp_path / "kept"]
    killed, kept = (aget.fork(*command, "--fresh", "--output-dir", folder) for folder in folders)
    with killed, kept:
        try:
            wait_until(lambda: all(len(list(folder.glob("items/*"))) > 8 for folder in folders))
            killed.kill()
            store = redis.Redis.from_url(redis_url)
            leased = [json.loads(target) for target in store.hkeys("aget:{docs}:leases")]
            assert kept.wait(90) == 0
        finally:
            kept.kill()
    assert leased
    aget("merge", *folders, "--output-dir", tmp_path / "all", "--mirror", tmp_path / "mirror")
    items = read_manifest(tmp_path / "all")["items"]
    assert [item["index"] for item in items] == list(range(150))
    assert len({item["url"] for item in items}) == len(list((tmp_path / "mirror").rglob("*.md"))) == 150
    assert all(content(item).startswith(f"# Page {item['url'].rpartition('/')[2]}\n") for item in items)
    assert sum(count > 1 for path, count in Counter(site.paths).items() if path != "/robots.txt") <= 8
    assert aget.data("search", "--manifest", tmp_path / "all", "--query", "page")["matches"]
    assert "missing" in aget.envelope("merge", folders[1], code=1)["warnings"][0]
    assert subprocess.run(["grep", "-r", "hunter2", tmp_path]).returncode == 1


def test_a_worker_that_starts_again_keeps_its_pages(aget, site, redis_url, tmp_path):
    tree_of_pages(site, 3)
    command = [
        "batch",
        *map(site, ["/0", "/1", "/0", "/2"]),
        "--redis",
        redis_url,
        "--job",
        "list",
        "--output-dir",
        tmp_path / "one",
    ]
    first = aget.data(*command)
    assert [item["status"] for item in first["items"]] == ["ok", "ok", "skipped", "ok"]
    assert aget.data(*command) == first
    assert "other options" in aget.error(*command, "--full-page")["message"]


def test_logins_files_and_a_dead_redis_are_refused(aget, site):
    save_session(site, cookie="one")
    shared = ["--redis", f"redis://:hunter2@127.0.0.1:{free_port()}", "--job", "a"]
    assert "login" in aget.error("batch", site(), "--session", "work", *shared)["message"]
    assert aget.error("batch", "file:///etc/hosts", *shared)["code"] == "usage_error"
    error = aget.error("batch", site(), *shared)
    assert error["code"] == "backend_unavailable"
    assert "hunter2" not in str(error)


def test_a_redis_that_has_lost_the_job_is_no_finished_job(aget, site, redis_url, tmp_path):
    site["/"] = page("Home", "/a")
    site["/a"] = lambda request: redis.Redis.from_url(redis_url).flushdb() and page("A", "/b")
    command = worker(site(), 9, redis_url, tmp_path / "one")
    assert aget.error(*command)["message"] == "Redis has lost this job."
    assert read_manifest(tmp_path / "one")["summary"]["interrupted"]


def test_merge_notices_a_folder_that_was_not_copied_whole(aget, site, redis_url, tmp_path):
    folder = tmp_path / "one"
    aget(*worker(tree_of_pages(site, 3), 3, redis_url, folder))
    (folder / "items/000001/content.md").unlink()
    assert "missing" in aget.envelope("merge", folder, code=1)["warnings"][0]
    (folder / "items/000002/metadata.json").write_text("{")
    assert "damaged" in aget.error("merge", folder)["message"]
    shutil.copytree(folder, tmp_path / "two")
    (folder / "journal.jsonl").write_text(
        (folder / "journal.jsonl").read_text().replace(site("/2"), site("/9"))
    )
    assert "Two pages" in aget.error("merge", folder, tmp_path / "two")["message"]


@pytest.mark.parametrize("path", ["/", "/other"])
def test_a_lease_that_a_snapshot_brings_back_ends(aget, site, redis_url, tmp_path, path):
    def bring_back(request):
        store = redis.Redis.from_url(redis_url)
        store.hset("aget:{a}:leases", f'[0,"{site(path)}",0,null]', store.hvals("aget:{a}:leases")[0])
        return page("A")

    site["/"], site["/a"] = page("Home", "/a"), bring_back
    command = worker(site(), 9, redis_url, tmp_path / "one")
    if path == "/":
        assert aget.data(*command)["summary"]["succeeded"] == 2
    else:
        assert "number twice" in aget.error(*command)["message"]


def test_the_routes_of_an_app_are_pages_of_their_own(aget, site, redis_url, tmp_path):
    site["/"] = """<!doctype html><title>App</title><div id="app"></div><script>
    const show = () => {
      const name = location.hash.slice(2) || "home";
      app.innerHTML = `<nav><a href="#/one">One</a> <a href="#/two">Two</a></nav>
        <main><h1>Route ${name}</h1><p>This is the text of ${name}, written out at some length.</p></main>`;
    };
    addEventListener("hashchange", show); show();</script>"""
    items = aget.data(*worker(site(), 9, redis_url, tmp_path / "one"))["items"]
    assert [item["url"] for item in items] == [site(), site("/#/one"), site("/#/two")]
    merged = aget.data("merge", tmp_path / "one")["items"]
    assert [content(item).splitlines()[0] for item in merged] == [
        "# Route home",
        "# Route one",
        "# Route two",
    ]
    assert not any("duplicate_of" in item for item in merged)


def test_a_job_of_the_first_format_is_taken_over(aget, site, redis_url, tmp_path):
    site["*"] = page("Page")
    targets = [[number, site(f"/{number}"), 0, None] for number in range(4)]
    command = ["batch", *(target[1] for target in targets), "--redis", redis_url, "--output-dir", tmp_path]
    aget(*command[:-1], tmp_path / "sample", "--job", "sample")
    store = redis.Redis.from_url(redis_url, decode_responses=True)
    options = json.loads(store.hget("aget:{sample}:state", "options"))
    options |= {"format": "aget.redis_job.v1", "job": "a"}
    store.hset("aget:{a}:state", mapping={"options": json.dumps(options), "id": "first", "scheduled": 4})
    store.sadd("aget:{a}:seen", *map(json.dumps, targets))
    store.hset("aget:{a}:leases", json.dumps(targets[1]), "dead")
    store.rpush("aget:{a}:queue", *map(json.dumps, targets[2:]))
    assert [item["index"] for item in aget.data(*command, "--job", "a")["items"]] == [1, 2, 3]
    assert journal.read(tmp_path).header["shared_id"] == "first"  # So the earlier folders merge with it.
    # An earlier worker compares these two before it joins, and before each change.
    state = store.hgetall("aget:{a}:state")
    assert (state["id"], json.loads(state["options"])["format"]) == ("", "aget.redis_job.v2")
    store.hset("aget:{a}:state", "options", json.dumps(options | {"format": "aget.redis_job.v9"}))
    assert "later release" in aget.error(*command, "--job", "a")["message"]
