import os
import signal
import time
from pathlib import Path

import pytest

from aget.sessions import store
from aget.sessions.model import Cookie, Header, Session
from support.cli import read_manifest
from support.processes import marked
from support.sessions import save_session
from support.site import Reply, wait_until


@pytest.fixture
def start(aget, home):
    yield lambda url, *more: aget.data("session", "login", "start", "work", "--url", url, "--headless", *more)
    if (home / "tmp/login-work.json").exists():
        aget("session", "login", "cancel", "work")


def values(session):
    return {cookie["name"]: cookie["value"] for cookie in session["cookies"]}


def test_a_form_login_serves_get_and_crawl(aget, start, portal, saved, home, tmp_path, assert_nothing_left):
    started = start(portal("/login?ticket=url-secret"))
    assert started == {
        "state": "login_started",
        "name": "work",
        "profile": str(home / "tmp/login-work.d/profile"),
        "agent_session": "aget-login-work",
        "url": portal("/login?ticket=url-secret"),
        "allowed_domains": ["127.0.0.1"],
        "injected_sessions": [],
        "next_command": ["aget", "session", "login", "finish", "work"],
    }
    assert "url-secret" not in (home / "tmp/login-work.json").read_text()
    assert marked("ticket=url-secret") == []
    assert aget.error("session", "login", "start", "work", "--url", portal())["code"] == "usage_error"
    wait_until(lambda: "/done" in portal.paths)

    assert aget.data("session", "login", "finish", "work") == {
        "state": "login_finished",
        "name": "work",
        "source": "browser_login",
        "cookie_count": 2,
        "origin_count": 1,
    }
    assert_nothing_left()
    assert values(saved()) == {"sid": "sid-secret", "keep": "keep-secret"}
    (storage,) = store.load("work").origins
    assert storage.local_storage == {"token": "local-secret", "key": "é"}
    assert storage.session_storage == {"tab": "tab-secret"}
    assert "local-secret" in aget("get", portal("/app"), "--session", "work").stdout
    aget("crawl", portal("/account"), "--session", "work", "--limit", 5, "--output-dir", tmp_path / "out")
    assert [item["status"] for item in read_manifest(tmp_path / "out")["items"]] == ["ok", "ok"]


def test_a_login_with_no_window_can_be_finished_at_once(aget, start, site, saved):
    def slow_login(_):
        time.sleep(2)
        return Reply("<h1>Welcome</h1>", headers={"Set-Cookie": "sid=late"})

    site["/"] = slow_login
    start(site())
    aget("session", "login", "finish", "work")
    assert values(saved()) == {"sid": "late"}


def test_a_providers_session_is_used_but_not_saved(aget, start, portal, other_site, saved):
    save_session(other_site, "oauth", cookie="provider-secret", stored="grant")
    header = Header(portal.origin, "X-Key", "1")
    cookies = (Cookie("old", "1", portal.host), Cookie("far", "2", "far.test"))
    store.save(Session("work", {}, (portal.host, "far.test"), cookies=cookies, headers=(header,)))
    assert start(portal("/sso"), "--session", "oauth")["injected_sessions"] == ["oauth"]
    wait_until(lambda: "/done" in portal.paths)
    aget("session", "login", "finish", "work")
    assert values(saved()) == {"far": "2", "sid": "sid-secret", "keep": "keep-secret"}
    assert saved()["allowed_storage_origins"] == [portal.origin]
    assert store.load("work").headers == (header,)


def test_an_early_finish_keeps_the_window_and_cancel_keeps_a_given_profile(
    aget, start, portal, other_site, tmp_path, assert_nothing_left
):
    profile = tmp_path / "mine"
    start(portal("/sso"), "--profile", profile)
    wait_until(lambda: "/stranger" in other_site.paths)
    error = aget.error("session", "login", "finish", "work")
    assert error["code"] == "requires_user_action"
    assert "finish again" in error["retry"]
    assert aget.data("session", "login", "cancel", "work")["state"] == "login_cancelled"
    assert_nothing_left()
    assert (profile / "Local State").exists()
    assert store.names() == []


def test_a_closed_window_loses_nothing(aget, start, portal, saved, home, assert_nothing_left):
    profile = start(portal("/login"))["profile"]
    state = home / "tmp/login-work.d/state.json"
    wait_until(lambda: state.exists() and "tab-secret" in state.read_text() and "sid-s" in state.read_text())
    (browser,) = [
        pid
        for pid in marked(f"--user-data-dir={profile}")
        if b"--type=" not in Path(f"/proc/{pid}/cmdline").read_bytes()
    ]
    os.kill(browser, signal.SIGTERM)
    wait_until(lambda: not marked(str(home)))
    aget("session", "login", "finish", "work")
    assert values(saved()) == {"sid": "sid-secret", "keep": "keep-secret"}
    assert_nothing_left()


def test_finish_can_admit_a_parent_domain(aget, start, site, saved):
    site["/"] = Reply("<img src='/done'>", headers={"Set-Cookie": "sid=1; Domain=corp.test"})
    site["/go"] = Reply(status=302, headers={"Location": f"http://app.corp.test:{site.port}/"})
    start(site("/go"), "--allow-domain", "app.corp.test")
    wait_until(lambda: "/done" in site.paths)
    assert "--allow-domain corp.test" in aget.error("session", "login", "finish", "work")["retry"]
    aget("session", "login", "finish", "work", "--allow-domain", "corp.test")
    assert [cookie["domain"] for cookie in saved()["cookies"]] == [".corp.test"]


def test_no_display_is_explained(aget, site, monkeypatch, assert_nothing_left):
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    error = aget.error("session", "login", "start", "work", "--url", site())
    assert error["code"] == "backend_unavailable"
    assert error["message"] == "There is no display for the login window."
    assert_nothing_left()


@pytest.mark.parametrize(
    ("words", "code"),
    [
        ("start work --url http://plain.test/", "usage_error"),
        ("start work --url http://127.0.0.1/ --profile p --session s", "usage_error"),
        ("start work --url http://127.0.0.1/ --session unknown", "io_error"),
        ("finish work", "requires_user_action"),
        ("cancel work", "requires_user_action"),
        ("cancel ../work", "io_error"),
    ],
)
def test_refusals(aget, home, words, code):
    assert aget.error("session", "login", *words.split())["code"] == code
    assert not home.exists()


def test_a_snaps_window_has_its_profile_in_the_snaps_folder(aget, start, portal, snap_folder, saved):
    assert Path(start(portal("/login"))["profile"]).parent == snap_folder / "aget"
    wait_until(lambda: "/done" in portal.paths)
    aget("session", "login", "finish", "work")
    assert values(saved())["sid"] == "sid-secret"
    assert list((snap_folder / "aget").iterdir()) == []
