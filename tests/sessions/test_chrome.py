"""Imports from a profile that Chromium wrote, and authorize."""

import contextlib
import json
import os
import shutil
import sqlite3
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from aget.browser import snap
from aget.errors import AgetError
from aget.logins.imports import chrome, chrome_profiles, chrome_storage
from aget.sessions import store
from aget.sessions.model import Cookie, Storage
from support.site import Reply, Site, page

BROWSE = """
import sys
from playwright.sync_api import sync_playwright
with sync_playwright() as playwright:
    # The second start turns the storage's log into a compressed table.
    for urls in sys.argv[3:], sys.argv[3:4]:
        context = playwright.chromium.launch_persistent_context(sys.argv[2], executable_path=sys.argv[1])
        for url in urls:
            context.pages[0].goto(url)
        context.close()
"""


@pytest.fixture(scope="module")
def written(tmp_path_factory, loopback_chromium):
    folder = tmp_path_factory.mktemp("chrome")
    with Site() as site:
        cookies = ["sid=sid-secret; HttpOnly", "keep=keep-secret; Max-Age=9999; SameSite=Strict"]
        # The second start drops the session cookie, and a page from Chromium's cache would not set it again.
        headers = {"Set-Cookie": cookies, "Cache-Control": "no-store"}
        site["/"] = Reply("<script>localStorage.token = 'local-secret'</script>", headers=headers)
        site["/app"] = Reply(
            "<script>localStorage.big = 'é€'.repeat(9000)</script>",
            headers={"Set-Cookie": ["own=1; Max-Age=9999", "wide=2; Max-Age=9999; Domain=corp.test"]},
        )
        urls = [site(), f"http://eu.app.corp.test:{site.port}/app"]
        subprocess.run(
            [sys.executable, "-c", BROWSE, loopback_chromium, folder, *urls], check=True, timeout=120
        )
        yield folder, site


@pytest.fixture
def data_folder(written, tmp_path, monkeypatch):
    folder = shutil.copytree(written[0], tmp_path / "chrome", symlinks=True)
    monkeypatch.setenv("AGET_CHROME_USER_DATA_DIR", str(folder))
    return folder


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_import_changes_no_file_and_contacts_no_site(aget, written, data_folder, saved, assert_nothing_left):
    site = written[1]
    before, requests = contents(data_folder), len(site.seen)
    scope = ["--allow-domain", "127.0.0.1", "--allow-domain", "app.corp.test"]
    envelope = aget.envelope(
        "session", "import", "chrome", "--chrome-profile", "Default", "--name", "work", *scope
    )
    assert envelope["data"] == {"source": "chrome", "name": "work", "cookie_count": 3, "origin_count": 2}
    assert envelope["warnings"] == [
        "The parent domain corp.test holds cookies too. --allow-domain corp.test admits them."
    ]
    assert saved()["source"] == {"type": "chrome_profile", "profile": "Default"}
    session = store.load("work")
    cookies = {cookie.name: cookie for cookie in session.cookies}
    assert cookies["sid"].value == "sid-secret"
    assert cookies["sid"].expires is None
    assert cookies["sid"].http_only is True
    assert cookies["keep"].same_site == "Strict"
    assert cookies["keep"].expires is not None
    assert {storage.origin: storage.local_storage for storage in session.origins} == {
        site.origin: {"token": "local-secret"},
        f"http://eu.app.corp.test:{site.port}": {"big": "é€" * 9000},
    }
    assert (contents(data_folder), len(site.seen)) == (before, requests)
    assert_nothing_left()


def test_origins_are_read_from_compressed_tables(written, data_folder, tmp_path):
    folder = data_folder / "Default/Local Storage/leveldb"
    for log in folder.glob("*.log"):
        log.unlink()
    origins = chrome_storage.copy_leveldb(data_folder / "Default", tmp_path / "copy")
    assert origins == [written[1].origin, f"http://eu.app.corp.test:{written[1].port}"]


def spoil(folder, where):
    with contextlib.closing(sqlite3.connect(next(folder.rglob("Cookies")))) as database, database:
        database.execute(f"UPDATE cookies SET encrypted_value = ? WHERE {where}", [b"v11" + bytes(48)])


def test_a_cookie_that_does_not_decrypt_is_named_and_fails_alone(aget, data_folder):
    spoil(data_folder, "name = 'keep'")
    words = ["--profile-path", data_folder, "--name", "work", "--allow-domain", "127.0.0.1"]
    envelope = aget.envelope("session", "import", "browser", *words, "--allow-domain", "eu.app.corp.test")
    assert (envelope["data"]["source"], envelope["data"]["browser"]) == ("browser_profile", "chrome")
    assert "these cookies: keep (127.0.0.1). " in envelope["warnings"][0]
    saved = {cookie.name: (cookie.value, cookie.expires is None) for cookie in store.load("work").cookies}
    assert saved == {"sid": ("sid-secret", True), "own": ("1", False)}


@pytest.mark.parametrize(
    ("bad", "most_launches"), [({0}, 3), ({17}, 13), ({5, 6}, 16), (set(range(30)), 2)], ids=str
)
def test_sound_cookies_are_rescued_in_few_launches(bad, most_launches):
    launches = []

    def decrypt(keys):
        launches.append(keys)
        return (
            [] if any(int(key[0]) in bad for key in keys) else [Cookie(key[0], "", "a.test") for key in keys]
        )

    rescued = chrome._rescue([(str(number), "a.test", "/") for number in range(30)], decrypt)
    assert sorted(int(cookie.name) for cookie in rescued) == sorted(set(range(30)) - bad)
    assert len(launches) <= most_launches


def test_local_storage_in_sqlite_outranks_the_older_store(aget, written, data_folder, loopback_chromium):
    site = written[1]
    site["/new"] = "<meta charset=utf-8><script>localStorage.token = 'né€'.repeat(900)</script>"
    once = BROWSE.replace(", sys.argv[3:4]", ",").replace(
        "[1])", "[1], args=['--enable-features=DomStorageSqlite'])"
    )
    subprocess.run([sys.executable, "-c", once, loopback_chromium, data_folder, site("/new")], check=True)
    envelope = aget.envelope("session", "import", "chrome", "--name", "work", "--allow-domain", site.host)
    assert envelope["warnings"] == []
    assert store.load("work").origins == (Storage(site.origin, {"token": "né€" * 900}),)


def test_a_snaps_profile_is_found_and_opened_where_it_may_read(aget, written, snap_folder):
    stale = snap_folder.parents[2] / ".config/chromium"
    stale.mkdir(parents=True)
    (stale / "Local State").write_text("{}")
    os.utime(stale / "Local State", (0, 0))
    shutil.copytree(written[0], snap_folder / "chromium", symlinks=True)
    data = aget.data("session", "import", "browser", "--name", "work", "--allow-domain", "127.0.0.1")
    assert (data["cookie_count"], data["origin_count"]) == (2, 1)
    assert list((snap_folder / "aget").iterdir()) == []


def test_ubuntus_script_is_known_as_the_snap(tmp_path, loopback_chromium):
    (script := tmp_path / "chromium-browser").write_text('#!/bin/sh\n\nexec /snap/bin/chromium "$@"\n')
    assert snap.shared_folder(str(script)) == Path.home() / "snap/chromium/common/aget"
    assert snap.shared_folder(str(loopback_chromium)) is None


def test_profiles_are_found_by_either_name_or_path(data_folder):
    profile = data_folder / "Default"
    (data_folder / "Local State").write_text(
        json.dumps({"profile": {"info_cache": {"Default": {"name": "Ada"}}}})
    )
    for wanted in (None, "Default", "ada", str(profile), str(data_folder)):
        assert chrome_profiles.find("chrome", wanted) == profile
    with pytest.raises(AgetError, match=r"no Chrome profile 'Bob'.*Default \(Ada\)"):
        chrome_profiles.find("chrome", "Bob")


@pytest.mark.parametrize(
    ("words", "code"),
    [
        ("import browser --name work --allow-domain else.test", "requires_user_action"),
        ("import browser --name work --allow-domain corp.test --browser safari", "usage_error"),
        ("authorize work --url http://127.0.0.2/ --allow-domain 127.0.0.1", "privacy_policy_blocked"),
    ],
)
def test_refusals_save_nothing(aget, data_folder, words, code):
    assert aget.error("session", *words.split())["code"] == code
    assert store.names() == []


def test_authorize_fetches_without_and_with_the_login(aget, data_folder, portal, tmp_path):
    words = ["session", "authorize", "work", "--url", portal("/account"), "--allow-domain", portal.host]
    data = aget.data(
        *words, "--must-contain", "Account", "--must-not-contain", "Sign in", "--output", tmp_path / "a.md"
    )
    assert (data["state"], data["next_command"], data["source"]) == ("verified", None, "chrome")
    assert (data["baseline"]["status_code"], data["verification"]["status_code"]) == (401, 200)
    assert "content" not in data["baseline"] | data["verification"]
    assert data["predicates"] == [
        {"kind": "must_contain", "value": "Account", "matched": True},
        {"kind": "must_not_contain", "value": "Sign in", "matched": True},
    ]
    assert "the text of Account" in (tmp_path / "a.md").read_text()

    portal["/account"] = page("Expired")
    data = aget.data(*words, "--must-contain", "Account")
    assert data["state"] == "verification_failed"
    assert data["next_command"] == ["aget", "session", "login", "start", "work", "--url", portal("/account")]
    assert store.names() == ["work"]

    store.save(working := replace(store.load("work"), cookies=(Cookie("earlier", "1", portal.host),)))
    assert aget.data(*words, "--must-contain", "Account")["state"] == "verification_failed"
    assert store.load("work") == working
