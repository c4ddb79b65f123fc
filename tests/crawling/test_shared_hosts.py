"""Workers that share a job share each host's delay and pauses."""

import contextlib
import time

import pytest
import redis

from support.cli import read_manifest
from support.site import Reply, page, wait_until


@pytest.fixture
def store(redis_url):
    return redis.Redis.from_url(redis_url)


@pytest.fixture
def two_workers(aget, redis_url, tmp_path):
    def run(*command):
        """Each worker's rows."""
        shared = ["--concurrency", 1, "--fresh", "--redis", redis_url, "--job", "a", "--output-dir"]
        with contextlib.ExitStack() as stack:
            workers = [stack.enter_context(aget.fork(*command, *shared, tmp_path / name)) for name in "ab"]
            for worker in workers:
                stack.callback(worker.kill)
            for worker in workers:
                worker.wait(90)
        return [read_manifest(tmp_path / name)["items"] for name in "ab"]

    return run


@pytest.mark.parametrize("asked_by", ["--delay", "robots.txt"])
def test_two_workers_keep_one_delay(site, store, two_workers, asked_by):
    linked = []

    def start(request):
        wait_until(lambda: len(store.keys("aget:{a}:worker:*")) == 2)
        linked.append(time.monotonic())
        return page("Home", *(f"/{number}" for number in range(8)))

    site["/"], site["*"] = start, page("Page")
    site["/robots.txt"] = Reply(
        "User-agent: *\nCrawl-delay: 0.4" * (asked_by == "robots.txt"), type="text/plain"
    )
    assert all(two_workers("crawl", site(), "--limit", 9, "--delay", 0.4 * (asked_by == "--delay")))
    times = [seen.time for seen in site.seen if seen.path[1:].isdigit()]
    assert len(times) == 8
    assert times[-1] - linked[0] > 6.9 * 0.4  # Each at its own pace, they would need about half.


def test_one_workers_429_pauses_the_host_for_all(site, store, two_workers):
    def refuse(request):
        wait_until(lambda: "/1" in site.paths)
        return Reply(status=429, headers={"Retry-After": 120})

    def answer_later(request):
        wait_until(lambda: store.keys("aget:{a}:pause:*"))
        return page("One")

    site["/0"], site["/1"], site["*"] = refuse, answer_later, page("Page")
    rows = two_workers("batch", *(site(f"/{number}") for number in range(20)))
    assert sorted(site.paths) == ["/0", "/1"]
    unsent = [row["error"] for own in rows for row in own if row["index"] > 1]
    assert [error["reason"] for error in unsent] == ["host_paused"] * 18
    assert "--resume" not in unsent[0]["retry"]


def test_a_host_that_must_wait_holds_up_no_other(aget, site, store, redis_url):
    def other(request):
        if request.path == "/other/2":
            store.delete("aget:{a}:turn:127.0.0.1")
        return page("Other")

    site["*"] = other
    store.set("aget:{a}:turn:127.0.0.1", "", ex=100)  # Another worker's long delay.
    waiting, free = [f"/{n}" for n in range(6)], [f"/other/{n}" for n in range(3)]
    addresses = [*map(site, waiting), *(f"http://localhost:{site.port}{path}" for path in free)]
    aget("batch", *addresses, "--concurrency", 1, "--redis", redis_url, "--job", "a")
    assert site.paths == free + waiting
