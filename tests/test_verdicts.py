"""A page that is not the one asked for is an error or has a warning, and is neither cached nor mirrored."""

import pytest

from support.cli import read_manifest
from support.sessions import save_session
from support.site import Reply, page, redirect
from support.spiders import batch, get, in_reactor

LOGIN = '<title>Sign in</title><form><input name="user"><input type="password"></form>'
CHALLENGE = "<title>Just a moment...</title><div id=root></div><script>fetch('/solve')</script><p>Checking your browser</p>"


def test_a_bot_check_is_an_error_and_is_not_run_or_cached(aget, site):
    site["/"] = CHALLENGE
    error = aget.envelope("get", site(), code=1)["error"]
    assert (error["code"], error["reason"]) == ("requires_user_action", "bot_check")
    assert "current-tab" in error["retry"]
    site["/"] = page("Real")
    assert "Real" in aget("get", site()).stdout
    assert site.paths == ["/", "/"]


@in_reactor
async def test_only_a_login_form_that_was_not_asked_for_is_an_error(site):
    site["/login"], site["/in-place"], site["/sent"] = LOGIN, LOGIN, redirect("/login?next=/sent")
    site["/denied"] = Reply(CHALLENGE, 403)
    rows = await batch(*map(site, ["/login", "/in-place", "/sent", "/denied"]))
    assert [row.get("error", {}).get("reason") for row in rows] == [
        None,
        "login_required",
        "login_required",
        None,
    ]
    assert rows[3]["error"]["code"] == "http_error"
    assert "bot check" in rows[3]["error"]["message"]


@in_reactor
async def test_a_private_page_about_logins_is_no_login_page(site):
    paths = ["/admin/auth/user/", "/docs/login/errors", "/settings/sso"]
    for path in paths:
        site[path] = redirect(f"/login?next={path}")
    site["/login"], site["/signin"] = LOGIN, redirect("/login")
    rows = await batch(*map(site, [*paths, "/signin"]))
    assert [row.get("error", {}).get("reason") for row in rows] == [*["login_required"] * 3, None]


def test_an_expired_session_is_named_with_its_renewal(aget, site):
    save_session(site, cookie="old")
    site["/private"], site["/login"] = redirect("/login"), LOGIN
    error = aget.envelope("get", site("/private?key=s3cret"), "--session", "work", code=1)["error"]
    assert error["reason"] == "login_required"
    assert error["retry"] == f"To renew it: aget session login start work --url {site('/private')}"


@pytest.mark.parametrize(
    ("headers", "link", "code"),
    [
        ({"Set-Cookie": "sid=stranger"}, "Sign in", "requires_user_action"),
        ({"Set-Cookie": "sid=rotated"}, "Sign out", "http_error"),
        ({}, "Sign in", "http_error"),
    ],
)
def test_a_site_that_hides_private_pages_behind_404(aget, site, headers, link, code):
    save_session(site, cookie="old")
    site["/private"] = Reply(f'<nav><a href="/account">{link}</a></nav><h1>Not found</h1>', 404, headers)
    assert aget.envelope("get", site("/private"), "--session", "work", code=1)["error"]["code"] == code


def test_a_crawl_stops_when_its_login_expires_and_resumes_after_renewal(aget, site, other_site, tmp_path):
    def guarded(request):
        if request.headers["Cookie"] == "sid=old" and len(site.seen) > 5:
            return redirect(other_site("/sso/login"))
        return page(request.path, *(f"/wiki/{number}" for number in range(40)))

    site["*"], site["/robots.txt"] = guarded, Reply(status=404)
    save_session(site, cookie="old")
    options = ["--session", "work", "--limit", 41, "--delay", 0, "--output-dir", tmp_path / "out"]
    stopped = aget.envelope("crawl", site("/wiki/"), *options, code=1)
    assert stopped["error"]["reason"] == "login_required"
    assert f"--resume {tmp_path / 'out'}" in stopped["error"]["retry"]
    assert len(site.seen) < 25
    assert other_site.seen == []
    save_session(site, cookie="new")
    aget("crawl", "--resume", tmp_path / "out")
    assert [row["status"] for row in read_manifest(tmp_path / "out")["items"]] == ["ok"] * 41


def test_one_page_with_a_login_of_its_own_does_not_stop_a_crawl(aget, site):
    save_session(site, cookie="good")
    site["*"], site["/admin"] = page("Page", "/admin", *(f"/{number}" for number in range(20))), LOGIN
    site["/robots.txt"] = Reply(status=404)
    summary = aget.data("crawl", site(), "--session", "work", "--limit", 30, "--delay", 0, code=1)["summary"]
    assert (summary["succeeded"], summary["failed"]) == (21, 1)


@pytest.mark.parametrize(
    ("reply", "doubt"),
    [
        ("<h1>Page not found</h1>", "not_found"),
        ("<title>Blank</title>", "empty"),
        (Reply(" ", type="text/plain"), "empty"),
        (Reply(status=204), "empty"),
        ("<div id=root>Loading...</div><script src=app.js></script>", "not_rendered"),
    ],
)
@in_reactor
async def test_a_page_in_doubt_warns_and_is_not_cached(site, reply, doubt):
    site["/"] = reply
    row = (await batch(site(), render="never"))[0]
    assert (row["status"], row["doubt"], len(row["warnings"])) == ("ok", doubt, 1)
    assert (await get(site(), render="never"))["cache"]["status"] == "miss"


def test_a_page_in_doubt_leaves_the_mirror_as_it_was(aget, site, tmp_path):
    site["/"], site["/a"], site["/b"] = page("Home", "/a"), page("First", "/b"), page("Second")
    folders = [
        "--limit",
        5,
        "--output-dir",
        tmp_path / "out",
        "--mirror",
        tmp_path / "mirror",
        "--since",
        tmp_path / "out",
    ]
    aget("crawl", site(), *folders)
    site["/a"] = "<h1>404</h1>"
    changes = aget.data("crawl", site(), *folders)["summary"]["changes"]
    assert (changes["unchecked"], changes["gone"]) == (2, 0)
    kept = "".join(path.read_text() for path in (tmp_path / "mirror").rglob("*.md"))
    assert "First" in kept
    assert "Second" in kept
