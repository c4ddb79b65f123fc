import pytest

from aget.errors import AgetError
from aget.sessions import jar, store
from aget.sessions.model import Cookie, Session
from aget.sessions.replay import Replay
from support.sessions import app, save_session
from support.site import Reply, page, redirect
from support.spiders import batch, content, crawl, get, in_reactor


def sent(site, header):
    return {request.path: request.headers[header] for request in site.seen}


@pytest.mark.parametrize(
    ("set_cookie", "url", "is_sent"),
    [
        ("a=1", "https://www.h.example/dir/x", True),
        ("a=1", "https://www.h.example/directory", False),
        ("a=1", "https://sub.www.h.example/dir/x", False),
        ("a=1; Domain=H.example; Path=/", "http://api.h.example:81/", True),
        ("a=1; Domain=example; Path=/", "https://other.example/", False),
        ("a=1; Domain=other.example; Path=/", "https://other.example/", False),
        ("a=1; Secure", "http://www.h.example/dir/x", False),
        ("a=1; Max-Age=0; Expires=Fri, 01 Jan 2100 00:00:00 GMT", "https://www.h.example/dir", False),
        ("a=1; Expires=Thu, 01-Jan-1970 00:00:01 GMT", "https://www.h.example/dir", False),
        ("a=1; Expires=Thu, 01-Jan-70 00:00:01 GMT", "https://www.h.example/dir", False),
        ("a=1; Expires=Wed, 31 Dec 1969 23:59:59 GMT", "https://www.h.example/dir", False),
        ("a=1; Expires=Thu Jan  1 00:00:01 1970", "https://www.h.example/dir", False),
        ("a=1; Expires=Fri, 01-Jan-2100 00:00:00 GMT", "https://www.h.example/dir", True),
        ("a=1; Expires=soon", "https://www.h.example/dir", True),
    ],
)
def test_cookies_go_where_a_browser_would_send_them(set_cookie, url, is_sent):
    replay = Replay()
    replay.receive(set_cookie, "https://www.h.example/dir/page")
    assert replay.jar.header(url) == ("a=1" if is_sent else "")


def test_no_cookie_is_set_for_a_public_suffix():
    assert jar.parse("a=1; Domain=co.uk", "https://shop.co.uk/") is None


def test_a_parent_domains_cookie_stays_in_the_sessions_scope():
    store.save(
        Session(
            "s",
            {},
            ("docs.h.example",),
            cookies=(Cookie("a", "1", ".h.example"), Cookie("b", "2", "o.example")),
        )
    )
    replay = Replay(["s"])
    replay.receive("c=3; Domain=h.example", "https://docs.h.example/")
    headers = [
        replay.jar.header(f"https://{host}/") for host in ("docs.h.example", "blog.h.example", "o.example")
    ]
    assert headers == ["a=1; c=3", "", ""]


@in_reactor
async def test_each_hop_gets_only_its_own_secrets(site, other_site, home):
    save_session(site, cookie="one", token="two")
    site["/"], site["/back"] = redirect(other_site("/out")), page("Back")
    other_site["/out"] = redirect(site("/back"))
    [item] = await batch(site(), session="work")
    assert sent(site, "Cookie") == {"/": "sid=one", "/back": "sid=one"}
    assert set(sent(site, "Authorization").values()) == {"Bearer two"}
    assert sent(other_site, "Cookie") == sent(other_site, "Authorization") == {"/out": None}
    assert "outside the session's scope" in item["warnings"][0]
    assert item["cache"]["status"] == "ineligible"
    assert "source_html" not in item["artifacts"]
    assert not (home / "cache").exists()


@in_reactor
async def test_a_url_out_of_scope_is_never_requested(site, other_site):
    save_session(site, cookie="one")
    for url, code in ((other_site(), "privacy_policy_blocked"), ("raw:<p>a", "usage_error")):
        with pytest.raises(AgetError) as caught:
            await get(url, session="work")
        assert caught.value.code == code
    assert other_site.seen == []


@in_reactor
async def test_expired_cookies_warn_and_private_content_is_not_inlined(site):
    save_session(site, cookie="one", expires=1)
    site["/"] = page("Home")
    assert "expired" in (await batch(site(), session="work"))[0]["warnings"][0]
    data = await get(site(), session="work")
    assert data["sensitive"] is True
    assert data["sessions"] == ["work"]
    assert "content" not in data
    assert sent(site, "Cookie") == {"/": None}


@in_reactor
async def test_a_renewed_cookie_passes_between_static_and_rendered_pages(site):
    save_session(site, cookie="one")
    site["/"] = Reply(page("Home", "/app"), headers={"Set-Cookie": "sid=two; Path=/"})
    site["/app"] = app("fetch('/renew').then(() => root.innerHTML = '<a href=/last>Done</a>')")
    site["/renew"], site["/last"] = Reply(headers={"Set-Cookie": "sid=three; Path=/"}), page("Last")
    await crawl(site(), session="work", concurrency=1)
    cookies = sent(site, "Cookie")
    assert [cookies[path] for path in ("/", "/app", "/renew", "/last")] == [
        "sid=one",
        "sid=two",
        "sid=two",
        "sid=three",
    ]


@in_reactor
async def test_stored_items_make_the_page_render_with_them(site):
    save_session(site, stored="kept")
    site["/"] = (
        page("Home")
        + "<script>document.querySelector('p').append(localStorage.token + sessionStorage.tab)</script>"
    )
    assert "keptkept" in content((await batch(site(), session="work"))[0])


@in_reactor
async def test_a_logged_in_crawl_does_not_log_itself_out(site):
    save_session(site, cookie="one")
    site["/"] = (
        page("Home", "/accounts/logout/", "/?action=logout", "/logout-guide") + "<a href=/bye>Sign out</a>"
    )
    site["/logout-guide"] = page("Guide")
    data = await crawl(site(), session="work")
    assert [item["url"] for item in data["items"]] == [site(), site("/logout-guide")]
    assert data["summary"]["refused"] == {"logout": 3}


@in_reactor
async def test_credentials_in_a_url_are_a_login_for_its_origin(site, other_site):
    site["/"], other_site["/"] = redirect(other_site()), page("Other")
    data = await get(site().replace("//", "//me:p%40ss@"))
    assert (sent(site, "Authorization"), sent(other_site, "Authorization")) == (
        {"/": "Basic bWU6cEBzcw=="},
        {"/": None},
    )
    assert data["url"] == site()
    assert data["sensitive"] is True


@in_reactor
async def test_a_crawl_that_is_sent_to_a_login_form_says_so(site):
    save_session(site, cookie="old")
    site["/wiki/"], site["/login"] = redirect("/login"), page("Log in")
    (item,) = (await crawl(site("/wiki/"), session="work"))["items"]
    assert item["error"]["reason"] == "login_required"
