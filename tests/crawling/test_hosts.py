"""No page or host holds up the rest. A held page is let go only by what the others do, not by a clock."""

import contextlib
import itertools
import threading
import time
from types import SimpleNamespace

import pytest

from aget.engine.politeness import MAX_PAUSE
from aget.jobs.fetch import BatchJob
from support.clock import skipping
from support.site import Reply, Site, page, tree_of_pages, wait_until
from support.spiders import batch, crawl, in_reactor, run


@pytest.fixture
def hosts():
    with contextlib.ExitStack() as stack:
        sites = [stack.enter_context(Site(f"127.0.0.{number}")) for number in range(11, 15)]
        for site in sites:
            site["*"], site["/robots.txt"] = lambda request: page(request.path), Reply(status=404)
        yield sites


def held_until(site, path, reply):
    """A route that hangs until `site` is asked for `path`, and fails if that never comes."""

    def route(request):
        try:
            wait_until(lambda: path in site.paths, 50)
        except AssertionError:
            return Reply(status=500)
        return reply

    return route


def statuses(items):
    return {item["status"] for item in items}


@in_reactor
async def test_a_list_sorted_by_host_does_not_wait_out_each_hosts_delay(hosts):
    def all_have_seen(count):
        return lambda: all(len(site.seen) >= count for site in hosts)

    listed = batch(*(site(f"/{n}") for site in hosts for n in range(3)), delay=100, timeout=1000)
    items = await skipping(listed, (all_have_seen(1), 100), (all_have_seen(2), 100))
    assert statuses(items) == {"ok"}
    assert max(site.seen[0].time for site in hosts) < hosts[0].seen[2].time
    for site in hosts:
        assert site.paths == ["/0", "/1", "/2"]
        assert site.seen[2].time - site.seen[0].time >= 200


@pytest.mark.real_patience
@in_reactor
async def test_hanging_hosts_hold_no_slot_and_get_no_more_than_their_share(hosts):
    *hanging, healthy = hosts
    for site in hanging:
        site["*"] = held_until(healthy, "/3", page("Late"))
    items = await batch(*(site(f"/{n}") for site in hosts for n in range(4)), concurrency=2)
    assert (len(items), statuses(items)) == (16, {"ok"})
    assert all(site.seen[2].time > healthy.seen[-1].time for site in hanging)


@in_reactor
async def test_healthy_hosts_together_get_exactly_the_concurrency(hosts):
    lock, under_way = threading.Lock(), [0]

    def count(request):
        for step in (1, -1):
            with lock:
                under_way.append(under_way[-1] + step)
            wait_until(lambda: max(under_way) >= 3)
            time.sleep(0.05 if step == 1 else 0)
        return page("Page")

    for site in hosts:
        site["*"] = count
    await batch(*(site(f"/{n}") for site in hosts for n in range(4)), concurrency=3)
    assert max(under_way) == 3


@pytest.mark.real_patience
@in_reactor
async def test_a_long_crawl_delay_holds_up_no_other_host(hosts):
    home, slow = hosts[:2]
    slow["/robots.txt"] = Reply("User-agent: *\nCrawl-delay: 100")
    home["/"], home["/a"] = page("Home", *(slow(f"/{n}") for n in range(3)), "/a"), page("A", "/b")
    data = await skipping(
        crawl(home(), any_origin=True, concurrency=1, timeout=1000),
        (lambda: "/b" in home.paths and "/0" in slow.paths, 100),
        (slow.has_seen(3), 100),
    )
    assert (len(data["items"]), statuses(data["items"])) == (6, {"ok"})
    assert home.paths[-1] == "/b" and home.seen[-1].time < slow.seen[-1].time


@pytest.mark.parametrize("options", [{"concurrency": 1}, {"query": "page"}])
@pytest.mark.real_patience
@in_reactor
async def test_a_hanging_link_loses_its_place_and_its_links_are_still_followed(site, options):
    site["/"], site["/a"], site["*"] = page("Home", "/hangs", "/a"), page("A", "/b"), page("Other")
    site["/hangs"] = held_until(site, "/b", page("Late", "/behind"))
    items = (await crawl(site(), ignore_robots=True, **options))["items"]
    assert [item["url"] for item in items] == [site(p) for p in ("/", "/hangs", "/a", "/b", "/behind")]
    assert statuses(items) == {"ok"}


@pytest.mark.parametrize("options", [{}, {"query": "page"}])
@pytest.mark.real_patience
@in_reactor
async def test_a_hanging_robots_txt_holds_up_no_other_host_and_is_still_obeyed(hosts, options):
    home, late = hosts[:2]
    home["/"], home["/a"] = page("Home", late("/open"), late("/shut"), "/a"), page("A", "/b")
    late["/robots.txt"] = held_until(home, "/b", Reply("User-agent: *\nDisallow: /shut"))
    data = await crawl(home(), any_origin=True, **options)
    assert late.paths == ["/robots.txt", "/open"]
    assert (len(data["items"]), data["summary"]["refused"]["robots"]) == (4, 1)


@pytest.mark.real_patience
def test_a_crawl_that_lost_its_order_keeps_its_limit_and_resumes(aget, site, tmp_path):
    start = tree_of_pages(site, 20)
    site["/1"] = held_until(site, "/9", site.routes["/1"])
    first = aget.data("crawl", start, "--limit", 11, "--max-depth", 5, "--output-dir", tmp_path / "out")[
        "items"
    ]
    assert (len(first), statuses(first)) == (11, {"ok"})
    whole = aget.data("crawl", "--resume", tmp_path / "out", "--limit", 25)["items"]
    assert [item["url"] for item in whole[:11]] == [item["url"] for item in first]
    assert sorted(path for path in site.paths if path != "/robots.txt") == sorted(f"/{n}" for n in range(20))


@in_reactor
async def test_retry_after_pauses_the_whole_host_and_no_other(hosts):
    busy, healthy = hosts[:2]
    replies = itertools.chain(
        [Reply(status=429, headers={"Retry-After": 100})], itertools.repeat(page("Page"))
    )
    busy["*"] = lambda request: next(replies)
    listed = batch(
        *(site(f"/{n}") for site in (busy, healthy) for n in range(3)), concurrency=1, timeout=1000
    )
    items = await skipping(listed, (healthy.has_seen(1), 100))
    assert statuses(items) == {"ok"}
    assert healthy.seen[0].time < busy.seen[1].time > busy.seen[0].time + 99.99


@pytest.mark.parametrize("seconds", [120, "9" * 400])
@in_reactor
async def test_a_long_pause_fails_the_hosts_pages_unsent_and_resume_keeps_it(
    hosts, tmp_path, seconds, monkeypatch
):
    busy, healthy = hosts[:2]
    busy["*"] = Reply(status=429, headers={"Retry-After": seconds})
    items = await batch(*(busy(f"/{n}") for n in range(30)), healthy(), output_dir=tmp_path / "out")
    unsent = [item["error"] for item in items[:30] if item["error"].get("reason") == "host_paused"]
    assert len(unsent) == 30 - len(busy.seen) >= 28 and items[30]["status"] == "ok"
    assert "--resume after 2" in unsent[0]["retry"]
    busy["*"], asked = page("Back"), len(busy.seen)
    early = await run(BatchJob, resume=tmp_path / "out", output_dir=tmp_path / "out")
    assert {item["error"]["reason"] for item in early.data["items"][:30]} == {"host_paused"}
    assert len(busy.seen) == asked
    later = SimpleNamespace(monotonic=time.monotonic, time=lambda: time.time() + min(int(seconds), MAX_PAUSE))
    monkeypatch.setattr("aget.crawling.frontier.time", later)
    resumed = await run(BatchJob, resume=tmp_path / "out", output_dir=tmp_path / "out")
    assert statuses(resumed.data["items"]) == {"ok"} and len(healthy.seen) == 1
