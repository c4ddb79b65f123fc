"""The Refresh header."""

import pytest

from aget.errors import AgetError
from support.site import Reply, page
from support.spiders import batch, content, crawl, get, in_reactor

FOLLOWED = ["0; url=/to", "0;URL='/to'", '5, url = "/to" x', "0 /to", "1.5;to", ".5; /to", "0;url=/é"]
STAYS = [
    "0",
    "0;",
    "6; url=/to",
    "-1; url=/to",
    "soon; url=/to",
    "0x; /to",
    "0; url=#top",
    "0; url=file:///etc/hostname",
    "0; url=http://[",
]


def refreshing(value, body="<p>Stay", **reply):
    return Reply(body, headers={"Refresh": value.encode().decode("latin-1")}, **reply)


@in_reactor
async def test_the_forms_of_the_header(site):
    replies = [
        refreshing("0; /to", "", type=None),
        refreshing("0; /to", "Moved", type="text/plain"),
        *map(refreshing, FOLLOWED + STAYS),
        refreshing("0; /to", "Stay", type="text/markdown"),
    ]
    for number, reply in enumerate(replies):
        site[f"/{number}"] = reply
    addresses = list(map(site, site.routes))
    site["/to"] = site["/%C3%A9"] = "<p>Moved on"
    texts = [content(item).strip() for item in await batch(*addresses)]
    assert texts == ["Moved on"] * (2 + len(FOLLOWED)) + ["Stay"] * (len(STAYS) + 1)


@in_reactor
async def test_a_loop_ends(site):
    site["/a"], site["/b"] = refreshing("0; /b"), refreshing("0; /a")
    with pytest.raises(AgetError, match="redirected more than"):
        await get(site("/a"))


@in_reactor
async def test_a_password_stays_with_its_origin(site, other_site):
    site["/"], other_site["/"] = refreshing(f"0; {other_site()}"), "<p>There"
    assert (await get(site().replace("//", "//me:pw@")))["final_url"] == other_site()
    assert ["Authorization" in each.seen[0].headers for each in (site, other_site)] == [True, False]


@in_reactor
async def test_scope_and_robots_txt_hold(site, other_site):
    site["/robots.txt"] = refreshing("0; /", "User-agent: *\nDisallow: /private", type="text/plain")
    site["/"] = page("Home", "/away", "/in")
    site["/away"], site["/in"] = refreshing(f"0; {other_site()}"), refreshing("0; /private")
    reasons = [item.get("error", {}).get("reason") for item in (await crawl(site()))["items"]]
    assert reasons == [None, "out_of_scope", "robots_disallowed"]
    assert (other_site.seen, "/private" in site.paths) == ([], False)


@in_reactor
async def test_raw_saves_the_page_itself(site, tmp_path):
    site["/"] = refreshing("0; /to")
    await get(site(), raw=True, output=tmp_path / "saved")
    assert ((tmp_path / "saved").read_text(), site.paths) == ("<p>Stay", ["/"])
