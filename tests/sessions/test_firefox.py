import contextlib
import json
import sqlite3

import cramjam
import pytest

from aget.errors import AgetError
from aget.logins.imports import browser, firefox_profiles
from aget.logins.imports.domains import AllowedDomains
from aget.sessions import store
from aget.sessions.model import Cookie, Storage

EXPIRY = 4_000_000_000
INI = "[Install1]\nDefault=x1.main\n[Profile0]\nName=old\nPath=x0.old\nDefault=1\n[Profile1]\nName=Main 100%\nPath=x1.main\n"


@pytest.fixture
def profile(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    folder = tmp_path / ".mozilla/firefox/x1.main"
    folder.mkdir(parents=True)
    (folder.parent / "profiles.ini").write_text(INI)
    identities = [
        {"userContextId": 2, "public": True},
        {"userContextId": 6, "public": True, "name": "Client"},
    ]
    (folder / "containers.json").write_text(json.dumps({"identities": identities}))
    return folder


@pytest.fixture(params=[(15, 1), (17, 1000)], ids=["seconds", "milliseconds"])
def add(profile, request):
    """Writes as an open Firefox does: to the write-ahead log, under an exclusive lock."""
    schema, per_second = request.param
    with contextlib.closing(sqlite3.connect(profile / "cookies.sqlite", isolation_level=None)) as database:
        database.executescript(
            f"PRAGMA locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL; PRAGMA user_version = {schema};"
            "CREATE TABLE moz_cookies (originAttributes, name, value, host, path, expiry, isSecure, isHttpOnly, sameSite)"
        )
        yield lambda name, value, attributes="", host=".corp.test": database.execute(
            "INSERT INTO moz_cookies VALUES (?, ?, ?, ?, '/', ?, 1, 1, 1)",
            [attributes, name, value, host, EXPIRY * per_second],
        )


def imported(container=None):
    source = browser.BrowserProfile(browser="firefox", container=container)
    warnings = browser.import_profile("work", AllowedDomains.of(["corp.test"]), source).warnings
    return {cookie.name: cookie.value for cookie in store.load("work").cookies}, warnings


def test_an_open_profile_is_read_and_left_alone(aget, profile, add):
    add("sid", "secret")
    add("far", "1", host="notcorp.test")
    before = {path: path.read_bytes() for path in profile.iterdir()}
    assert b"secret" not in before[profile / "cookies.sqlite"]
    data = aget.data(
        "session",
        "import",
        "browser",
        "--browser",
        "firefox",
        "--name",
        "work",
        "--allow-domain",
        "corp.test",
    )
    assert data == {
        "source": "browser_profile",
        "browser": "firefox",
        "name": "work",
        "cookie_count": 1,
        "origin_count": 0,
    }
    assert store.load("work").cookies == (
        Cookie("sid", "secret", ".corp.test", "/", EXPIRY, True, True, "Lax"),
    )
    assert {path: path.read_bytes() for path in profile.iterdir()} == before


def test_containers_are_never_merged(add):
    add("sid", "work", "^userContextId=2")
    with pytest.raises(AgetError, match="left out: Work"):
        imported()
    add("sid", "plain")
    add("other", "client", "^userContextId=6")
    assert imported() == (
        {"sid": "plain"},
        ["Containers were left out: Work, Client. --container NAME picks one."],
    )
    assert imported("work") == ({"sid": "work"}, [])
    assert imported("6") == ({"other": "client"}, [])
    assert imported("none") == ({"sid": "plain"}, [])
    with pytest.raises(AgetError, match=r"Client \(6\)"):
        imported("Bank")


def test_only_the_sites_own_partition_counts(add):
    add("sid", "plain")
    add("sid", "twin", "^partitionKey=%28https%2Ccorp.test%29")
    add("own", "1", "^partitionKey=%28https%2Ccorp.test%29")
    add("embedded", "1", "^partitionKey=%28https%2Celse.test%29")
    assert imported()[0] == {"sid": "plain", "own": "1"}


def test_session_cookies_and_local_storage(profile):
    (profile / "prefs.js").touch()
    (profile / "sessionstore-backups").mkdir()
    tabs = json.dumps({"cookies": [{"host": "corp.test", "name": "sid", "value": "brief", "path": "/"}]})
    packed = b"mozLz40\0" + bytes(cramjam.lz4.compress_block(tabs.encode()))
    (profile / "sessionstore-backups/recovery.jsonlz4").write_bytes(packed)
    folder = profile / "storage/default/https+++app.corp.test+8443/ls"
    folder.mkdir(parents=True)
    with contextlib.closing(sqlite3.connect(folder / "data.sqlite")) as database, database:
        database.execute("CREATE TABLE data (key, conversion_type, compression_type, value)")
        rows = [("a", 1, 1, bytes(cramjam.snappy.compress_raw("é".encode() * 99))), ("b", 0, 0, b"h\0i\0")]
        database.executemany("INSERT INTO data VALUES (?, ?, ?, ?)", rows)
    assert imported() == ({"sid": "brief"}, [])
    assert store.load("work").origins == (Storage("https://app.corp.test:8443", {"a": "é" * 99, "b": "hi"}),)


def test_profiles_are_found_by_either_name_or_path(profile):
    (profile / "cookies.sqlite").write_text("This is not a database, but some text.")
    for wanted in (None, "x1.main", "main 100%", str(profile)):
        assert firefox_profiles.find(wanted) == profile
    with pytest.raises(AgetError, match=r"x1.main \(Main 100%\)"):
        firefox_profiles.find("other")
    with pytest.raises(AgetError, match="is damaged"):
        imported()


@pytest.mark.parametrize("root", [".mozilla/firefox", ".var/app/org.mozilla.firefox/config/mozilla/firefox"])
def test_profiles_of_a_group_are_found_by_the_names_in_firefoxs_menu(profile, tmp_path, root):
    (root := tmp_path / root).parent.mkdir(parents=True, exist_ok=True)
    profile.parent.rename(root)
    for name in ("x1.main", "x2.Profile 1", "Profile Groups"):
        (root / name).mkdir(exist_ok=True)
        (root / name / "prefs.js").touch()
    (root / "Profile Groups/0ld.sqlite").write_text("This is not a database, but some text.")
    with contextlib.closing(
        sqlite3.connect(root / "Profile Groups/a1.sqlite", isolation_level=None)
    ) as group:
        group.executescript(
            "PRAGMA journal_mode = WAL; CREATE TABLE Profiles (id INTEGER PRIMARY KEY, path, name, avatar);"
            "INSERT INTO Profiles (path, name) VALUES ('x1.main', 'Home'), ('x2.Profile 1', 'Büro'), ('x3', 'Gone')"
        )
        found = [firefox_profiles.find(name).name for name in (None, "Main 100%", "home", "Büro")]
        assert found == ["x1.main", "x1.main", "x1.main", "x2.Profile 1"]
        with pytest.raises(AgetError, match=r"x2.Profile 1 \(Büro\)\.$"):
            firefox_profiles.find("Gone")
