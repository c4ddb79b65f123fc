import re

import pytest

from support.site import Reply, page, redirect
from support.spiders import batch, content, get, in_reactor


async def status(url, **options):
    return (await get(url, **options))["cache"]["status"]


@in_reactor
async def test_policies(site):
    site["/"] = page("Home")
    tries = [{"cache_policy": "off"}, {}, {}, {"fresh": True}, {"cache_ttl": 0}]
    assert [await status(site(), **options) for options in tries] == [
        "disabled",
        "miss",
        "hit",
        "refresh",
        "stale",
    ]
    assert len(site.seen) == 4


@in_reactor
async def test_options_never_share_a_result_but_max_chars_shares_the_entry(site):
    site["/"] = page("Home")
    await get(site(), max_chars=3)
    whole = await get(site())
    assert whole["cache"]["status"] == "hit"
    assert whole["limits"]["truncated"] is False
    changes = [
        {"selector": "h1"},
        {"exclude_selector": "h1"},
        {"full_page": True},
        {"content_format": "text"},
    ]
    assert [await status(site(), **options) for options in changes] == ["miss"] * len(changes)


@pytest.mark.parametrize(
    ("validator", "condition", "value"),
    [
        ("ETag", "If-None-Match", '"v1"'),
        ("Last-Modified", "If-Modified-Since", "Thu, 01 Jan 2026 00:00:00 GMT"),
    ],
)
@in_reactor
async def test_a_stale_entry_is_revalidated_at_its_final_url(site, validator, condition, value):
    site["/old"] = redirect("/new")
    site["/new"] = lambda request: (
        Reply(status=304)
        if request.headers[condition] == value
        else Reply("<p>Text", headers={validator: value})
    )
    await get(site("/old"))
    again = await get(site("/old"), cache_ttl=0)
    assert again["content"] == "Text"
    assert again["status_code"] == 200
    assert again["cache"]["revalidated"] is True
    assert [request.headers[condition] for request in site.seen] == [None, None, None, value]


@pytest.mark.parametrize(
    "reply",
    [
        Reply("<p>Text", 404),
        Reply("<p>Text", headers={"Cache-Control": "max-age=5, No-Store"}),
        Reply("<p>Text", headers={"Cache-Control": ["max-age=5", "private"]}),
        redirect("/public", **{"Cache-Control": "no-store"}),
    ],
)
@in_reactor
async def test_errors_and_private_responses_are_never_stored(site, home, reply):
    site["/"], site["/public"] = reply, "<p>Text"
    assert content((await batch(site()))[0]) == "Text\n"
    assert list(home.glob("cache/*")) == []


@pytest.mark.parametrize("damage", [lambda d: b"", lambda d: d[:-9], lambda d: d.replace(b"Home", b"Evil")])
@in_reactor
async def test_a_damaged_entry_is_a_miss(site, home, damage):
    site["/"] = page("Home")
    await get(site())
    (entry,) = home.glob("cache/*.page")
    entry.write_bytes(damage(entry.read_bytes()))
    assert [await status(site()), await status(site())] == ["miss", "hit"]


@in_reactor
async def test_a_page_that_has_gone_leaves_the_cache(site):
    site["/"] = page("Home")
    await get(site())
    site["/"] = Reply(status=404)
    await get(site(), fresh=True)
    assert (await get(site()))["status_code"] == 404


@in_reactor
async def test_the_site_decides_when_to_ask_again_unless_a_ttl_is_given(site):
    cases = [
        ({"Cache-Control": "public, No-Cache"}, "stale"),
        ({"Cache-Control": "max-age=0"}, "stale"),
        ({"Cache-Control": "must-revalidate", "Expires": "0"}, "stale"),
        ({"Cache-Control": ["max-age=600", "must-revalidate"], "Age": "600"}, "stale"),
        ({"Cache-Control": "max-age=600, must-revalidate"}, "hit"),
        ({"Cache-Control": "must-revalidate", "Expires": "Wed, 01 Jan 2200 00:00:00 GMT"}, "hit"),
        ({"Cache-Control": "max-age=600", "Age": "900"}, "hit"),
        ({"Cache-Control": 'no-cache="Set-Cookie, X", s-maxage=0'}, "hit"),
    ]
    for number, (headers, _) in enumerate(cases):
        site[f"/{number}"] = Reply("<p>Text", headers=headers)

    async def statuses(**options):
        return [item["cache"]["status"] for item in await batch(*map(site, site.routes), **options)]

    await statuses()
    assert await statuses() == [expected for _, expected in cases]
    assert await statuses(cache_ttl=86_400) == ["hit"] * len(cases)


@in_reactor
async def test_no_cache_outlasts_a_bare_304_and_binds_a_redirect(site):
    first = Reply("<p>Text", headers={"Cache-Control": "no-cache", "ETag": '"1"'})
    site["/"] = lambda request: Reply(status=304) if request.headers["If-None-Match"] else first
    site["/latest"], site["/v1"] = redirect("/v1", **{"Cache-Control": "no-cache"}), "<p>One"
    assert [(await get(site()))["cache"].get("revalidated") for _ in range(3)] == [None, True, True]
    assert [await status(site("/latest")) for _ in range(2)] == ["miss", "stale"]


def test_a_hit_tells_its_age_and_how_to_refresh_it(aget, site):
    site["/"] = page("Home")
    assert "cache" not in aget("get", site()).stderr
    for command in ("get", "map", "batch"):
        done = aget(command, site())
        assert re.search(r"the cache, .*\d+ ?s.* old\. .*--fresh", done.stdout + done.stderr)
