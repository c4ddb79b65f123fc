import asyncio
import gzip
import itertools
import re
import time
from urllib.parse import quote

import pytest

from aget.crawling import traps
from aget.crawling.frontier import LocalFrontier
from aget.engine.dispatcher import Dispatcher, Pacing
from aget.engine.download import robots
from aget.engine.download.fetch import Fetch
from aget.engine.stop_signal import StopSignal
from aget.jobs.fetch import MapJob
from support.clock import skipping
from support.site import Reply, page
from support.spiders import crawl, in_reactor, run


def xml(kind, entry, *addresses):
    body = "".join(f"<{entry}><loc> {address} </loc></{entry}>" for address in addresses)
    return f'\ufeff\n<?xml version="1.0"?><{kind} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{body}</{kind}>'


@in_reactor
async def test_sitemaps_and_llms_txt_add_pages_within_scope(site, other_site):
    site["*"] = page("Any")
    site["/robots.txt"] = Reply(
        f"User-agent: *\nDisallow: /docs/no\nSitemap: {site('/index.xml')}", type="text/plain"
    )
    site["/index.xml"] = xml(
        "sitemapindex",
        "sitemap",
        site("/index.xml"),
        site("/a.xml.gz"),
        other_site("/s.xml"),
        site("/bomb.gz"),
    )
    pages = xml(
        "urlset", "url", site("/docs/a?x=1&amp;y=2"), site("/docs/no"), site("/blog"), "file:///etc/passwd"
    )
    site["/a.xml.gz"] = Reply(gzip.compress(pages.encode()), type="application/gzip")
    site["/bomb.gz"] = Reply(gzip.compress(b" " * 70_000_000, 1), type="application/gzip")
    site["/llms.txt"] = Reply("# Docs\n\n- [B](/docs/b.md): more", type="text/plain")
    data = await crawl(site("/docs/"), sitemap=True)
    assert [item["url"] for item in data["items"]] == [
        site("/docs/"),
        site("/docs/b.md"),
        site("/docs/a?x=1&y=2"),
    ]
    assert data["summary"]["refused"] == {"path": 1, "robots": 1, "scheme": 1}
    assert [
        "another origin" in data["items"][0]["warnings"][0],
        "64 MB" in data["items"][0]["warnings"][1],
    ] == [True, True]
    assert (site.paths.count("/index.xml"), other_site.seen) == (1, [])
    mapped = await run(MapJob, url=site("/docs/"), sitemap=True)
    assert [link["url"] for link in mapped.data["links"]] == [
        site(f"/docs/{end}") for end in ("a?x=1&y=2", "b.md", "no")
    ]
    assert (await run(MapJob, url=site("/docs/"))).data["links"] == []


@in_reactor
async def test_endless_sitemap_indexes_end(site):
    site["/"] = page("Home")
    site["/sitemap.xml"] = lambda request: xml("sitemapindex", "sitemap", site(request.path + "?more"))
    assert "indexes deep" in (await crawl(site(), sitemap=True))["items"][0]["warnings"][0]


@in_reactor
async def test_traps_do_not_eat_the_limit(site):
    ticket = itertools.count()

    def month(request):
        year, number = map(int, re.findall(r"\d+", request.path))
        steps = (divmod(year * 12 + number - 1 + step, 12) for step in (-1, 1))
        return page(f"Events for {year}-{number}", *(f"/events/{y}/{m + 1:02d}" for y, m in steps))

    def anything(request):
        if request.path.startswith("/events"):
            return month(request)
        if number := re.fullmatch(r"/item/(\d+)", request.path):
            return page(f"Item {number[1]}", f"/item/{min(int(number[1]) + 1, 40)}")
        return (
            page("Same", "a/", "b/")
            if request.path.startswith("/maze")
            else page("Same", f"/about?utm_source={next(ticket)}")
        )

    site["/"], site["*"] = page("Home", "/events/2020/05", "/maze/", "/about", "/item/1"), anything
    data = await crawl(site(), limit=500, large=True, delay=0, ignore_robots=True)
    assert sum("/item/" in item["url"] for item in data["items"]) == 40
    assert data["summary"]["fetched"] < 130
    assert set(data["summary"]["refused"]) == {"calendar", "repeating_path", "tracking"}


@in_reactor
async def test_dated_pages_with_content_of_their_own_are_no_trap(site):
    for day in range(1, 29):
        site[f"/log/2020-05-{day:02d}"] = page(
            f"We sold {100 + day * 7} boxes", f"/log/2020-05-{min(day + 1, 28):02d}"
        )
    assert (await crawl(site("/log/2020-05-01"), large=True))["summary"]["succeeded"] == 28


@pytest.mark.parametrize("path", ["1/1/1/1/1", "docs/api/docs/", "org/app/app/App.html", "a?x=1&x=2&x=3&x=4"])
def test_ordinary_paths_do_not_count_as_repeating(path):
    assert not traps.repeats_itself(f"https://h.example/{path}")


@in_reactor
async def test_delay_spaces_the_requests_to_a_host(site):
    site["/"], site["*"] = page("Home", "/a", "/b", "/c"), page("Other")
    steps = [(site.has_seen(count), 20) for count in (1, 2, 3)]
    await skipping(crawl(site(), delay=20, timeout=200, concurrency=4, ignore_robots=True), *steps)
    assert site.seen[-1].time - site.seen[1].time >= 40


def test_a_picture_of_the_day_is_content_and_an_arrow_to_the_next_day_is_not():
    def shapes(template):
        days = ((day, 1_590_000_000 + day * 86_400) for day in range(1, 9))
        return {traps.skeleton(f"https://h.example/2020-05-{d:02d}", template.format(d, t)) for d, t in days}

    assert len(shapes("# May {0}\n\n![Comic](https://h.example/{0}.png)")) == 8
    assert len(shapes("# May {0}\n\nNo events. [»](https://h.example/day?at={1})")) == 1


def test_an_address_that_nests_itself_is_repeating():
    url, verdicts = "https://h.example/login", []
    for _ in range(4):
        url = f"https://h.example/login?next={quote(url, safe='')}"
        verdicts.append(traps.repeats_itself(url))
    assert verdicts == [False, False, False, True]


@in_reactor
async def test_a_busy_moment_does_not_shorten_the_next_pause():
    pacing, left = Pacing(4, delay=0.05, timeout=30), []
    dispatcher = Dispatcher(LocalFrontier(ledger=None), pacing, StopSignal(), wake=lambda: None)

    async def send():
        await dispatcher.before_request(Fetch("http://127.0.0.1/"), "http://127.0.0.1/")
        left.append(time.monotonic())

    asyncio.get_running_loop().call_later(0.01, time.sleep, 0.2)
    await asyncio.gather(*(send() for _ in range(4)))
    assert left[3] - left[1] > 0.05


@pytest.mark.parametrize(
    "names", [["März 2020", "Mai 2020", "Oktober 2020"], ["2020年3月", "2020年5月", "2020年10月"]]
)
def test_a_calendar_in_another_language_has_one_shape(names):
    assert len({traps.skeleton("https://h.example/2020-01", f"# {name}\n\n-") for name in names}) == 1


@pytest.mark.parametrize(
    ("later", "allowed"), [(Reply("User-agent: *\nDisallow: /b"), "/a"), (Reply(status=500), "/b")]
)
@in_reactor
async def test_robots_txt_is_read_again_and_its_last_rules_outlast_a_failure(
    site, monkeypatch, later, allowed
):
    def home(request):
        site["/robots.txt"] = later
        return page("Home", "/a", "/b")

    monkeypatch.setattr(robots, "REFRESH_SECONDS", 0)
    site["/robots.txt"], site["/"], site["*"] = Reply("User-agent: *\nDisallow: /a"), home, page("Other")
    items = (await crawl(site()))["items"]
    assert [item["url"] for item in items if item["status"] == "ok"] == [site(), site(allowed)]


@in_reactor
async def test_another_order_of_a_list_is_not_another_page(site):
    site["/"] = page("List", "?o=2.-1", "?sort=name&dir=asc", "?p=2", "?p=2&o=1", "?order=1234", "?o=1234")
    assert [item["url"] for item in (await crawl(site()))["items"]] == [
        site(end) for end in ("/", "/?p=2", "/?order=1234", "/?o=1234")
    ]
