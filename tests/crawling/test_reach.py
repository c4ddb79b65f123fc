"""Pagers cost no depth, session ids make no pages, and a sitemap may be sloppy."""

import itertools
import re

import pytest

from aget.crawling import session_ids
from aget.crawling.policy import key_of
from aget.extraction.document import Link
from support.cli import read_manifest
from support.site import page
from support.spiders import crawl, in_reactor

TOKEN, OTHER = "9f86d081884c7d659a2feaa0c55ad015", "60303ae22b998861bce3b28f33eec1be"


def serve_list(site):
    """Six pages with an item each, and a new session id in each answer."""
    tickets = itertools.count(10**15)

    def answer(request):
        stamp, number = f"sid=f{next(tickets)}", int(re.search(r"\d+", request.path)[0])
        if request.path.startswith("/item"):
            return page(f"Item {number}", f"/list?page=1&{stamp}", f"/deep/{number}?{stamp}")
        pager = "".join(
            f"<b class=current>{n}</b> " if n == number else f"<a href='/list?page={n}&{stamp}'>{n}</a> "
            for n in range(max(1, number - 2), min(6, number + 2) + 1)
        )
        return page(f"List {number}", f"/item/{number}?{stamp}") + f"<div class=pager>{pager}</div>"

    site["/robots.txt"], site["*"] = "User-agent: *", answer
    return {site(f"/list?page={n}"): 0 for n in range(1, 7)} | {site(f"/item/{n}"): 1 for n in range(1, 7)}


def depths(data):
    return {item["url"]: item["depth"] for item in data["items"]}


@pytest.mark.parametrize("options", [{}, {"query": "item"}])
@in_reactor
async def test_a_stamped_list_is_read_whole_also_when_resumed(site, tmp_path, options):
    wanted = serve_list(site)
    await crawl(site("/list?page=1"), limit=2, max_depth=1, output_dir=tmp_path, **options)
    assert depths(await crawl(site("/list?page=1"), max_depth=1, resume=tmp_path, **options)) == wanted


def test_workers_read_a_stamped_list_whole(aget, site, redis_url, tmp_path):
    wanted = serve_list(site)
    shared = ["--redis", redis_url, "--job", "list", "--output-dir", tmp_path / "out"]
    aget("crawl", site("/list?page=1"), "--limit", 30, "--max-depth", 1, *shared)
    assert depths(read_manifest(tmp_path / "out")) == wanted


@in_reactor
async def test_chapters_cost_no_depth_and_calendars_still_end(site):
    forms = ["<link rel=next href={}>", "<a rel='Next' href={}>On</a>", "<a href={}>Next »</a>"] * 2
    for number, form in enumerate(forms):
        site[f"/book/{number}"] = form.format(number + 1) + page(f"Chapter {number}")
    site["/book/6"], site["/robots.txt"] = page("The end"), "User-agent: *"
    assert list(depths(await crawl(site("/book/0"), max_depth=1)).values()) == [0] * 7
    assert len((await crawl(site("/book/0"), max_depth=0))["items"]) == 1
    site["*"] = lambda request: (
        page("No events") + f"<a rel=next href=?year={int(request.path[-4:]) + 1}>On</a>"
    )
    summary = (await crawl(site("/calendar?year=1990")))["summary"]
    assert (summary["succeeded"], summary["refused"]) == (6, {"calendar": 1})


def kept(paths, own="list"):
    links = [Link(f"https://h.example/{path}", "") for path in paths]
    bare = session_ids.removed(links, f"https://h.example/{own}", ["https://h.example/"])
    return [link.url.removeprefix("https://h.example/") for link in bare]


@pytest.mark.parametrize(
    ("stamped", "bare"),
    [
        ("{}?sid={}", "{}"),
        ("{}?s={}&t=1", "{}?t=1"),
        ("{}?t=1&SessionID={}&u=2", "{}?t=1&u=2"),
        ("{};sid={}?t=1", "{}?t=1"),
        ("{}/sid/{}/view", "{}/view"),
    ],
)
def test_a_session_id_is_taken_out(stamped, bare):
    assert kept([stamped.format(name, TOKEN) for name in "abc"]) == [bare.format(name) for name in "abc"]


@pytest.mark.parametrize(
    ("paths", "own"),
    [
        (["a?sid=1", "b?sid=1", "c?sid=1"], "list"),
        ([f"{name}?sid={story}" for name in "abc" for story in (TOKEN, OTHER)], "list"),
        ([f"list?session_id={TOKEN}"], "list"),
        ([f"{name}?sid={TOKEN}" for name in "abc"], f"story?sid={TOKEN}"),
        ([f"{name}?id={TOKEN}" for name in "abc"], "list"),
        ([f"{name}/session/overview" for name in "abc"], "list"),
    ],
)
def test_a_real_id_stays(paths, own):
    assert kept(paths, own) == paths


@pytest.mark.parametrize("path", ["a;jsessionid={}?t=1", "a?PHPSESSID={}&t=1", "(S({}))/a?t=1"])
def test_a_name_that_only_sessions_have_is_enough(path):
    assert key_of(f"https://h.example/{path.format(TOKEN)}") == "https://h.example/a?t=1"


@in_reactor
async def test_a_bare_ampersand_spoils_no_address(site):
    written = ["/a?x=1&y=2", "/b?x=1&amp;y=2", "/c?x=1&#38;y=2", "/d?x=1&copy=2"]
    places = [*map(site, written), f"<![CDATA[{site('/e?x=1&y=2')}]]>"]
    site["/sitemap.xml"] = f"<urlset>{''.join(f'<url><loc>{each}</loc></url>' for each in places)}</urlset>"
    site["*"] = page("Any")
    wanted = ["/", "/a?x=1&y=2", "/b?x=1&y=2", "/c?x=1&y=2", "/d?x=1&copy=2", "/e?x=1&y=2"]
    assert list(depths(await crawl(site(), sitemap=True))) == [*map(site, wanted)]
