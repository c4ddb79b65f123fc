"""Marked secrets go through every command. None may come out, or reach the second host."""

import json
from pathlib import Path

import pytest

from support.browsing import browsing
from support.current_tab import UsersChrome, write_plan
from support.sessions import app, save_session
from support.site import Reply, page, redirect, wait_until

MARK = "MARKED"
COOKIE, TOKEN, STORED, RENEWED, IMPORTED, TYPED, TICKET = (
    f"{MARK}-{name}" for name in ("cookie", "token", "stored", "renewed", "imported", "typed", "ticket")
)


def build_sites(site, other):
    foreign = (
        f"<iframe src='{other('/frame')}'></iframe><img src='{other('/image')}'><img src='/bounce'>"
        f"<script src='{other('/script')}'></script><iframe src='/bounce'></iframe>"
    )
    site["/"] = Reply(
        page("Home", "/static", "/app", "/away", "/leave", "/ticket", other("/link"))
        + f"<!-- {MARK}-csrf -->",
        headers={"Set-Cookie": f"renewed={RENEWED}; Path=/"},
    )
    site["/static"] = page("Static") + f"<input id=field><input type=hidden value={MARK}-csrf>" + foreign
    calls = f"Promise.allSettled([fetch('/api'), fetch('/bounce'), fetch('{other('/xhr')}', {{credentials: 'include'}})])"
    site["/app"] = app(
        f"{calls}.then(() => root.innerText = localStorage.token ? 'In' : 'Out')",
        f"<div id=root></div>{foreign}",
    )
    site["/api"] = Reply("{}", type="application/json")
    site["/away"], site["/bounce"] = redirect(other("/landed")), redirect(other("/bounced"))
    site["/leave"] = app(f"location.href = '{other('/scripted')}'")
    site["/ticket"], site["/redeem"] = redirect(f"/redeem?ticket={TICKET}"), redirect("/static")
    other["*"] = page("Other")
    other["/frame"] = app(
        f"fetch('{site('/borrowed')}'); new Image().src = '{site('/borrowed')}'; let held;"
        "try { held = localStorage.token + sessionStorage.tab } finally { fetch('/report?' + held) }"
    )


def test_no_secret_gets_out(aget, site, other_site, home, tmp_path, loopback_chromium):
    build_sites(site, other_site)
    save_session(site, "plain", cookie=COOKIE, token=TOKEN)
    save_session(site, "stored", stored=STORED)
    cookies = tmp_path / "cookies.txt"
    cookies.write_text(f"#HttpOnly_{site.host}\tFALSE\t/\tFALSE\t0\timported\t{IMPORTED}\n")
    plan = write_plan(
        tmp_path,
        {"type": "type", "selector": "#field", "text": TYPED, "sensitive": True},
        {"type": "capture", "name": "page", "html": True},
        {"type": "extract"},
    )
    consent = ["--actions", plan, "--allow-actions", "--allow-private-content", "--allow-sensitive-input"]
    printed = []

    def run(*args, code=0):
        done = aget("--verbose", "--envelope", "json", *args, code=code)
        printed.append(done.stdout + done.stderr)
        return done

    run("session", "import", "file", cookies, "--name", "file", "--allow-domain", site.host)
    run("session", "compose", "all", "--session", "plain", "--session", "stored", "--session", "file")
    run("session", "list")
    run("session", "inspect", "all")
    for login in (["--session", "plain", "--session", "file", "--render", "never"], ["--session", "all"]):
        run(
            "get",
            site("/ticket"),
            *login,
            "--capture-trace",
            "--capture-screenshot",
            "--inline-content",
            "always",
        )
        run("get", other_site("/asked"), *login, "--capture-trace", code=1)
        run("map", site(), *login, "--any-origin")
        run("batch", site("/away"), site("/leave"), site("/app"), *login)
        run("crawl", site(), *login, "--limit", 20, "--any-origin", "--max-depth", 1)
    run("interact", site("/static"), "--session", "all", *consent)
    with UsersChrome(loopback_chromium, tmp_path / "profile") as chrome:
        chrome.open(site("/static"), "Static")
        run("current-tab", "--cdp-port", chrome.port, "--allow-private-content", "--capture-trace")
    for listed in json.loads(run("artifacts", "list").stdout)["data"]["runs"][:3]:
        run("artifacts", "inspect", listed["run_id"])

    # The secrets were in use, and the second host was reached in every way.
    api = [request.headers for request in site.seen if request.path == "/api"][-1]
    assert api["Authorization"] == f"Bearer {TOKEN}"
    assert all(secret in api["Cookie"] for secret in (COOKIE, IMPORTED, RENEWED))
    reached = {path.partition("?")[0] for path in other_site.paths}
    assert reached >= {
        "/landed",
        "/scripted",
        "/bounced",
        "/frame",
        "/report",
        "/image",
        "/script",
        "/xhr",
        "/link",
    }
    assert "/asked" not in reached
    assert COOKIE in aget("session", "inspect", "all", "--show-secrets").stdout

    assert [r.path for r in other_site.seen if MARK in f"{r.path} {r.headers} {r.body}"] == []
    assert {request.headers["Authorization"] for request in site.seen if request.path == "/borrowed"} == {
        None
    }
    assert [line for text in printed for line in text.splitlines() if MARK in line] == []
    stored = [path for path in home.rglob("*") if path.is_file() and path.parent != home / "sessions"]
    assert [path for path in stored if MARK.encode() in Path(path).read_bytes()] == []
    assert not (home / "cache").exists()


@pytest.mark.parametrize("way", ["cli", "mcp"])
def test_no_secret_gets_out_of_browse(way, site, other_site, home, tmp_path):
    build_sites(site, other_site)
    site["/note"] = "<form action=/echo><input name=q aria-label=Note></form>"
    site["/echo"] = page("Echo") + f"<main><p>You gave {TYPED}.</p><a href='/static?{TYPED}'>Again</a></main>"
    save_session(site, cookie=COOKIE, token=TOKEN, stored=STORED)
    plan = {"save_plan": tmp_path / "plan.json"} if way == "cli" else {}
    with browsing(way, "--allow-sensitive-input", "--allow-submit", sessions=["work"]) as do:
        refused = [do("open", other_site("/asked"), session="work")]
        done = [do("open", site(), session="work")]
        refused += [do("goto", path) for path in ("/away", other_site("/asked"))]
        done.append(do("goto", "/ticket"))
        done += [do("look"), do("read", full_page=True), do("goto", "/app")]
        wait_until(lambda: any(path.startswith("/report") for path in other_site.paths))
        done.append(do("goto", "/note"))
        done += [do("type", "Note", TYPED, sensitive=True, submit=True), do("look", query="gave")]
        done += [do("read"), do("list")]
        refused.append(do("goto", "/leave"))
        done.append(do("close", **plan))
    assert [answer for answer in done if answer.code] == []
    assert [answer.code for answer in refused] == ["privacy_policy_blocked", *["navigation_blocked"] * 3]

    # The secrets were in use, and the second host was reached in every way that is allowed.
    api = [request.headers for request in site.seen if request.path == "/api"][-1]
    assert (api["Authorization"], api["Cookie"]) == (f"Bearer {TOKEN}", f"sid={COOKIE}; renewed={RENEWED}")
    assert f"/echo?q={TYPED}" in site.paths
    reached = {path.partition("?")[0] for path in other_site.paths}
    assert reached == {"/bounced", "/frame", "/report", "/image", "/script", "/xhr"}

    assert [r.path for r in other_site.seen if MARK in f"{r.path} {r.headers} {r.body}"] == []
    assert {r.headers["Authorization"] for r in site.seen if r.path == "/borrowed"} == {None}
    assert [answer for answer in done + refused if MARK in answer.text] == []
    written = [path for path in tmp_path.rglob("*") if path.is_file() and path.parent != home / "sessions"]
    assert [path for path in written if MARK.encode() in path.read_bytes()] == []
    assert not (home / "cache").exists()
