import itertools
import time
from pathlib import Path

import pytest

from support.clock import skipping
from support.site import Reply, page, redirect
from support.spiders import crawl, in_reactor


def paths(site, data):
    return [item["url"].removeprefix(site.origin) for item in data["items"]]


@pytest.mark.parametrize("concurrency", [1, 8])
@in_reactor
async def test_breadth_first_and_an_exact_limit_at_any_concurrency(site, concurrency):
    def node(request):
        number = int(request.path[1:])
        time.sleep(0.2 if number == 1 else 0)
        return page("Node", *(f"/{3 * number + child}" for child in (1, 2, 3)))

    site["/robots.txt"], site["*"] = Reply(status=404), node
    data = await crawl(site("/0"), limit=11, concurrency=concurrency)
    assert paths(site, data) == [f"/{n}" for n in range(11)]
    assert [item["depth"] for item in data["items"]] == [0, 1, 1, 1] + [2] * 7
    assert len(site.seen) == 12


@in_reactor
async def test_refused_links_are_counted_and_never_contacted(site, other_site):
    site["/robots.txt"] = Reply("\ufeffUser-agent: *\r\nDisallow: /docs/private", type="text/plain")
    refused = [other_site("/docs/x"), "/blog", "file:///etc/hostname", "logo.png", "private1", "private2"]
    site["/docs/"] = page("Start", *refused, "mailto:a@b", "a", "a#x", "./%61")
    site["/docs/a"] = page("A", "deeper")
    data = await crawl(site("/docs/"), limit=2, max_depth=1, concurrency=8)
    assert site.paths == ["/robots.txt", "/docs/", "/docs/a"]
    assert other_site.seen == []
    assert data["summary"]["refused"] == {
        "depth": 1,
        "file_type": 1,
        "origin": 1,
        "path": 1,
        "robots": 2,
        "scheme": 1,
    }
    assert "<nav>" in Path(data["items"][1]["artifacts"]["source_html"]).read_text()


@in_reactor
async def test_urls_are_requested_as_the_page_wrote_them(site):
    links = ["/p?b=2&a=1", "/q?flag", "/a//b", "/x%2Fy", "/%7Euser"]
    site["/"] = page("Start", *links, "/p?a=1&b=2")
    await crawl(site(), ignore_robots=True, concurrency=1)
    assert site.paths == ["/", *links]


@in_reactor
async def test_scope_comes_from_where_the_start_page_ends_up(site, other_site):
    site["/"] = redirect(other_site("/docs"))
    other_site["/docs"] = page("Docs", "/docs/a", "/blog", "/docs/out", "/docs/alias")
    other_site["/docs/a"] = page("A")
    other_site["/docs/out"] = redirect(site("/elsewhere"))
    other_site["/docs/alias"] = redirect("/docs/a")
    data = await crawl(site())
    assert data["summary"]["scope"] == {"origin": other_site.origin, "path_prefix": "/docs/"}
    _, a, out, alias = data["items"]
    assert "out of scope" in out["error"]["message"]
    assert alias["duplicate_of"] == a["index"]
    assert "/elsewhere" not in site.paths


@pytest.mark.parametrize("robots", [Reply("User-agent: aget\nDisallow: /"), Reply(status=500)])
@in_reactor
async def test_a_refused_start_url_is_a_failed_row(site, robots):
    site["/robots.txt"], site["/"] = robots, page("Start")
    (item,) = (await crawl(site()))["items"]
    assert "robots.txt" in item["error"]["message"]
    assert site.paths == ["/robots.txt"]
    assert (await crawl(site(), ignore_robots=True))["summary"]["succeeded"] == 1


@in_reactor
async def test_robots_hold_for_redirects_and_for_cached_pages(site):
    site["/"], site["/a"], site["/private"] = page("Start", "/a"), redirect("/private"), page("Private")
    site["/robots.txt"] = Reply("User-agent: *\nDisallow: /private")
    assert (await crawl(site()))["summary"]["failed"] == 1
    assert "/private" not in site.paths
    await crawl(site(), ignore_robots=True)
    assert (await crawl(site()))["summary"]["failed"] == 1


@in_reactor
async def test_crawl_delay_spaces_requests_without_spending_the_timeout(site):
    site["/robots.txt"] = Reply("User-agent: *\nCrawl-delay: 60")
    site["*"] = page("Any", "/a", "/b", "/c", "/d")
    steps = [(site.has_seen(count), 60) for count in range(2, 6)]
    data = await skipping(crawl(site(), concurrency=8, timeout=200), *steps)
    assert data["summary"]["succeeded"] == 5
    assert all(b.time - a.time >= 60 for a, b in itertools.pairwise(site.seen[1:]))


@in_reactor
async def test_the_hidden_label_of_an_icon_still_tells_that_its_link_acts(site):
    icons = "<a href=/p/1/x><i class=sr-only>Delete</i></a><a href=/p/2/y><i class=sr-only>Details</i></a>"
    site["/"], site["*"] = page("Home") + icons, page("Other")
    await crawl(site().replace("//", "//ada:word@"))
    assert [path for path in site.paths if path.startswith("/p/")] == ["/p/2/y"]
