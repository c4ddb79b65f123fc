import re
import time
from email.utils import formatdate
from types import SimpleNamespace

import pytest
from scrapy.http import Response

from aget import urls
from aget.engine.download.freshness import Freshness
from aget.jobs.access_tokens import has_access_token, without_access_token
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
        Reply("<p>Text", 202),
        Reply("<p>Text", headers={"Vary": ["Accept", "*"]}),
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


def stating(headers, body="<p>Text", status=200):
    """A reply with no lifetime but what the headers give it."""
    return Reply(body, status, {"Cache-Control": None, **headers})


@pytest.fixture
def public(site, monkeypatch):
    """The site as a proxy, which gives its pages a public name."""
    monkeypatch.setenv("http_proxy", site.origin)
    monkeypatch.setenv("no_proxy", "")
    return lambda path: f"http://public.example{path}"


async def statuses(addresses, **options):
    return [item["cache"]["status"] for item in await batch(*addresses, **options)]


@in_reactor
async def test_the_site_decides_when_to_ask_again_unless_a_ttl_is_given(site, public):
    lasting = public("/0")
    cases = [
        (stating({}), "hit"),
        (stating({"Cache-Control": "public, No-Cache"}), "stale"),
        (stating({"Cache-Control": "max-age=0"}), "stale"),
        (stating({"Cache-Control": "max-age=soon"}), "stale"),
        (stating({"Cache-Control": "must-revalidate"}), "stale"),
        (stating({"Cache-Control": "max-age=600", "Expires": "0", "Pragma": "no-cache"}), "hit"),
        (stating({"Cache-Control": "max-age=600", "Age": "600"}), "stale"),
        (stating({"Cache-Control": 'no-cache="Set-Cookie, X", s-maxage=0'}), "hit"),
        (stating({"Expires": "0"}), "stale"),
        (stating({"Expires": "Wed, 01 Jan 2200 00:00:00 GMT"}), "hit"),
        (stating({"Pragma": "no-cache"}), "stale"),
        (stating({"Vary": "Accept-Encoding, Cookie"}), "hit"),
        (stating({"Location": lasting}, status=301), "hit"),
        (stating({"Location": lasting}, status=302), "stale"),
        (stating({"Location": lasting}, status=307), "stale"),
        (stating({"Location": lasting, "Cache-Control": "max-age=600"}, status=307), "hit"),
        (stating({"Refresh": f"0; url={lasting}"}), "stale"),
        (stating({}, f"<meta http-equiv=refresh content='0; url={lasting}'>"), "stale"),
        (stating({}, "<meta content=30 http-equiv='Refresh'><p>Please wait"), "stale"),
        (stating({}, "<noscript><meta http-equiv=refresh content='0; url=/plain'></noscript><p>Text"), "hit"),
    ]
    site.routes |= {public(f"/{number}"): reply for number, (reply, _) in enumerate(cases)}
    await statuses(site.routes, render="never")
    assert await statuses(site.routes, render="never") == [expected for _, expected in cases]
    assert await statuses(site.routes, render="never", cache_ttl=86_400) == ["hit"] * len(cases)


def test_a_lifetime_counts_from_the_responses_date():
    def seconds_left(**headers):
        return Freshness(Response("http://a.example", headers=headers), {}).seconds_left(is_local=False)

    hour_ago, in_an_hour = (formatdate(time.time() + offset, usegmt=True) for offset in (-3600, 3600))
    assert seconds_left(Date=hour_ago, **{"Cache-Control": "max-age=600"}) == 0
    assert seconds_left(Date=hour_ago, Expires=in_an_hour) == pytest.approx(3600, abs=60)


@in_reactor
async def test_a_page_goes_stale_at_its_max_age(site, monkeypatch):
    site["/"] = stating({"Cache-Control": "max-age=600"})
    assert [await status(site()), await status(site())] == ["miss", "hit"]
    monkeypatch.setattr("aget.store.cache.time", SimpleNamespace(time=lambda: time.time() + 600))
    assert await status(site()) == "stale"


@in_reactor
async def test_a_local_page_with_no_lifetime_is_asked_for_every_time(site, monkeypatch):
    site["/"] = stating({})
    assert [await status(site()), await status(site())] == ["miss", "stale"]
    # Now only the address that is connected to tells.
    monkeypatch.setattr(
        "aget.middlewares.cache.urls", SimpleNamespace(**vars(urls) | {"is_local": lambda url: False})
    )
    assert [await status(site()), await status(site())] == ["stale", "stale"]


@in_reactor
async def test_an_edit_within_the_second_of_last_modified_is_seen(site, tmp_path):
    validators = {"Last-Modified": formatdate(time.time() + 600, usegmt=True), "ETag": '"time-size"'}
    versions = iter(["One", "Two", "Six"])
    site["/"] = lambda request: (
        stating({}, status=304)
        if request.headers["If-Modified-Since"] or request.headers["If-None-Match"]
        else stating(validators, f"<p>{next(versions)}")
    )
    await batch(site(), output_dir=tmp_path / "out")
    assert (await get(site()))["content"] == "Two"
    assert content((await batch(site(), since=tmp_path / "out"))[0]) == "Six\n"


@pytest.mark.parametrize(
    ("first", "then", "expected"),
    [
        ({"Cache-Control": "no-cache"}, {"Cache-Control": "max-age=600"}, "hit"),
        ({"Expires": "0"}, {"Expires": "Wed, 01 Jan 2200 00:00:00 GMT"}, "hit"),
        ({"Cache-Control": "max-age=600", "Age": "600"}, {}, "hit"),
        ({"Cache-Control": "no-cache"}, {"Expires": "Wed, 01 Jan 2200 00:00:00 GMT"}, "stale"),
        ({"Cache-Control": "no-cache"}, {"Cache-Control": "no-store"}, "miss"),
    ],
)
@in_reactor
async def test_a_304_updates_the_stored_headers(site, first, then, expected):
    site["/"] = lambda request: (
        stating(then, "", 304) if request.headers["If-None-Match"] else stating(first | {"ETag": '"1"'})
    )
    assert [await status(site()) for _ in range(3)] == ["miss", "stale", expected]


@in_reactor
async def test_a_page_that_varies_by_cookie_is_cached_only_for_requests_without_one(site):
    site["/german"] = Reply("<p>Set", headers={"Set-Cookie": "language=de", "Cache-Control": "no-store"})
    site["/"] = lambda request: Reply(f"<p>{request.headers['Cookie']}", headers={"Vary": "cookie"})
    for _ in range(2):
        assert content((await batch(site("/german"), site(), concurrency=1))[1]) == "language=de\n"
        assert (await get(site()))["content"] == "None"
    assert await status(site()) == "hit"


@in_reactor
async def test_an_answer_that_cannot_be_stored_still_outdates_the_entry(site):
    site["/"] = page("Home")
    await get(site())
    site["/"] = Reply("<p>No entry", 403)
    await get(site(), fresh=True)
    assert (await get(site()))["status_code"] == 403


@pytest.mark.parametrize(("header", "is_private"), [("X-Api-Key", True), ("X-Pin", True), ("Accept", False)])
@in_reactor
async def test_a_header_that_may_be_a_login_makes_the_page_private(site, home, header, is_private):
    site["/"] = page("Home")
    data = await get(site(), header=[f"{header}: text/html"])
    assert (data["sensitive"], "content" not in data, not list(home.glob("cache/*"))) == (is_private,) * 3


def test_a_login_header_cannot_join_a_public_run_or_a_shared_one(aget, site, tmp_path):
    site["/"], key = page("Home"), ("-H", "X-Api-Key: 1")
    aget("batch", site(), "-o", tmp_path / "out")
    assert "is public" in aget.error("batch", "--resume", tmp_path / "out", *key)["message"]
    shared = ("--redis", f"redis://{site.host}:{site.port}", "--job", "a")
    assert "never shared" in aget.error("batch", site(), *shared, *key)["message"]


@pytest.mark.parametrize(
    "rest",
    "?token=a ?a=1&API_KEY=a ?X-Amz-Signature=a ?sv=1&sig=a ?accessToken=a ?api%5Fkey=a ?auth[token]=a "
    "#access_token=a ;jsessionid=a ?next=%2Fb%3Ftoken%3Da ?next=/b?key=a ?code=4f9a81c2d7 /eyJhbGci.eyJzdWIi.c2ln".split(),
)
def test_access_tokens_are_known(rest):
    assert without_access_token(f"https://a.example/b{rest}").endswith("<redacted>")


@pytest.mark.parametrize(
    "rest", "/token ?q=token ?author=a ?keyword=a ?design=a ?code=US ?token= #key".split()
)
def test_other_addresses_are_left_alone(rest):
    assert not has_access_token(f"https://a.example/b{rest}")


def test_an_access_token_on_any_hop_reaches_no_cache_log_or_trace(aget, site, home):
    site["/file"], site["/plain"] = page("File"), page("Plain")
    site["/signed"], site["/via"] = redirect("/file?X-Amz-Signature=MARKER"), redirect("/hop?sig=MARKER")
    site["/hop"] = redirect("/plain")
    for path in ("/file?token=MARKER", "/signed", "/via"):
        assert "MARKER" not in aget("get", site(path), "--verbose", "--capture-trace").stderr
    assert not list(home.glob("cache/*"))
    assert [b"MARKER" in trace.read_bytes() for trace in home.glob("runs/*/debug-trace.json")] == [False] * 3


@in_reactor
async def test_no_cache_outlasts_a_bare_304_and_binds_a_redirect(site):
    first = Reply("<p>Text", headers={"Cache-Control": "no-cache", "ETag": '"1"'})
    site["/"] = lambda request: stating({}, "", 304) if request.headers["If-None-Match"] else first
    site["/latest"], site["/v1"] = redirect("/v1", **{"Cache-Control": "no-cache"}), "<p>One"
    assert [(await get(site()))["cache"].get("revalidated") for _ in range(3)] == [None, True, True]
    assert [await status(site("/latest")) for _ in range(2)] == ["miss", "stale"]


def test_a_hit_tells_its_age_and_how_to_refresh_it(aget, site):
    site["/"] = page("Home")
    assert "cache" not in aget("get", site()).stderr
    for command in ("get", "map", "batch"):
        done = aget(command, site())
        assert re.search(r"the cache, .*\d+ ?s.* old\. .*--fresh", done.stdout + done.stderr)
