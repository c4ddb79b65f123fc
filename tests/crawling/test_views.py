import pytest

from aget.jobs.fetch import MapJob
from support.cli import read_manifest
from support.site import page
from support.spiders import crawl, in_reactor, run

NAMES = ["Home", "Tea", "Edit", "Delete", "New", "sql-delete.html"]
SHAPES = {
    "parameter": (
        "/w/{}",
        ["/w/{}?action=_edit", "/w/{}?action=_new"],
        ["/w/{}?action=_revision", "/w/{}.md"],
    ),
    "script": (
        "/w/index.php/{}",
        ["/w/index.php?title={}&action=edit&section=1", "/w/index.php?title={}&veaction=edit"],
        ["/w/index.php?title={}&oldid=7", "/w/index.php/Special:WhatLinksHere/{}"],
    ),
    "id": (
        "/w/doku.php?id={}",
        ["/w/doku.php?id={}&do=edit", "/w/doku.php?do=revert&id={}"],
        ["/w/doku.php?id={}&do=revisions", "/w/doku.php?id={}&idx=wiki"],
    ),
}


def wiki(site, shape):
    """A chain of pages, each of which offers its tools before the next page."""
    address, actions, others = SHAPES[shape]
    site["*"] = lambda request: page(f"Tool {len(site.seen)}")
    for name, following in zip(NAMES, [*NAMES[1:], NAMES[0]], strict=True):
        tools = [tool.format(name) for tool in actions + others]
        site[address.format(name)] = page(name, *tools, address.format(following))
    return [site(address.format(name)) for name in NAMES]


@pytest.mark.parametrize("shape", SHAPES)
@in_reactor
async def test_a_wikis_pages_come_before_its_views_and_nothing_is_edited(site, shape):
    pages = wiki(site, shape)
    data = await crawl(pages[0], limit=8, large=True, delay=0, any_path=True)
    assert [item["url"] for item in data["items"][:6]] == pages
    assert (len(data["items"]), data["summary"]["refused"]) == (8, {"action": 12, "view": 10})
    plain = await crawl(pages[0], limit=3, any_path=True, follow_actions=True)
    assert [item["url"] for item in plain["items"][1:]] == [site(a.format("Home")) for a in SHAPES[shape][1]]


@in_reactor
async def test_a_view_parameter_on_an_unknown_page_keeps_its_place(site):
    site["*"] = page("Any")
    site["/"] = page(
        "Home", "/?tab=all", "/a?lang=en", "/?page=2", "/b?print=1", "/b/history", "/b.txt", "/b"
    )
    ends = ["/", "/a?lang=en", "/?page=2", "/b", "/?tab=all", "/b?print=1", "/b/history", "/b.txt"]
    assert [item["url"] for item in (await crawl(site()))["items"]] == list(map(site, ends))


@in_reactor
async def test_pages_that_only_a_view_lists_find_room_at_their_own_depth(site):
    site["*"] = page("Any")
    site["/"] = page("Home", "/?do=index", *(f"/?oldid={n}" for n in range(20)), "/a")
    site["/a"], site["/b"] = page("A", "/b"), page("B", "/deep")
    site["/?do=index"] = page("Index", "/deep", "/orphan")
    data = await crawl(site(), limit=8)
    assert {site("/deep"), site("/orphan")} < {item["url"] for item in data["items"]}
    assert data["summary"]["refused"] == {"view": 18}


def test_views_go_last_across_resume_and_in_redis(aget, site, redis_url, tmp_path):
    pages = wiki(site, "parameter")
    start = ["crawl", pages[0], "--large", "--delay", 0]
    aget("crawl", *start[1:], "--limit", 3, "--output-dir", tmp_path / "run")
    aget("crawl", "--resume", tmp_path / "run", "--limit", 7)
    aget("crawl", "--resume", tmp_path / "run", "--limit", 9)
    aget(*start, "--limit", 9, "--redis", redis_url, "--job", "w", "--output-dir", tmp_path / "shared")
    for manifest in map(read_manifest, (tmp_path / "run", tmp_path / "shared")):
        fetched = [item["url"] for item in manifest["items"]]
        assert fetched == [
            *pages,
            pages[0] + "?action=_revision",
            pages[0] + ".md",
            pages[1] + "?action=_revision",
        ]
        assert manifest["summary"]["refused"] == {"action": 12, "view": 9}


def test_repeated_content_is_marked_followed_and_found_once(aget, site, tmp_path):
    def tea(*links):
        return page("Tea", *links).replace("</main>", '<p>See <a href="#top">the top</a> again.</p></main>')

    site["/"], site["/a"], site["/copy"] = page("Home", "/a", "/copy"), tea(), tea("/b")
    site["/b"] = page("Coffee")
    data = aget.data("crawl", site(), "--limit", 9, "--output-dir", tmp_path / "run", "--max-chars", 9)
    assert [item.get("duplicate_of") for item in data["items"]] == [None, None, 1, None]
    assert data["summary"]["duplicates"] == 1
    assert aget.data("crawl", "--resume", tmp_path / "run")["items"] == data["items"]
    matches = aget.data("search", "--manifest", tmp_path / "run", "--query", "tea")["matches"]
    assert [match["item"] for match in matches] == [1]


@in_reactor
async def test_a_selector_that_hides_the_links_is_named(site):
    site["*"] = page("Any")
    site["/"] = page("Home", "/a", "/b")
    (row,) = (await crawl(site(), selector="main"))["items"]
    assert "--selector hid 2 of" in row["warnings"][0]
    assert "--selector hid 2 of" in (await run(MapJob, url=site(), selector="main")).warnings[0]
    for options in ({"selector": "body"}, {"backend_option": ["aget.target_elements=main"]}):
        assert [item.get("warnings") for item in (await crawl(site(), **options))["items"]] == [None] * 3
