import json

import pytest

from aget.errors import AgetError
from aget.logins.imports.cookie_file import import_file
from aget.logins.imports.domains import AllowedDomains
from aget.sessions import store
from aget.sessions.model import Cookie, Storage

NETSCAPE = """# Netscape HTTP Cookie File

#HttpOnly_.corp.test\tTRUE\t/\tTRUE\t4000000000\tsid\tsecret=a b
app.corp.test\tFALSE\t/docs\tFALSE\t0\tempty\t
.else.test\tTRUE\t/\tFALSE\t0\tfar\t1
"""
COOKIES = (
    Cookie("sid", "secret=a b", ".corp.test", "/", 4_000_000_000, http_only=True, secure=True),
    Cookie("empty", "", "app.corp.test", "/docs"),
)
SID = {"name": "sid", "value": "secret=a b", "domain": ".corp.test", "httpOnly": True, "secure": True}
EMPTY = {"name": "empty", "value": "", "domain": "app.corp.test", "path": "/docs"}


@pytest.fixture
def read(tmp_path):
    def run(text, encoding="utf-8"):
        (tmp_path / "cookies").write_bytes(text.encode(encoding))
        import_file("work", AllowedDomains.of(["Corp.test"]), str(tmp_path / "cookies"))
        return store.load("work")

    return run


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (NETSCAPE, "utf-8"),
        (NETSCAPE.replace("\n", "\r\n"), "utf-8-sig"),
        (NETSCAPE.replace("\n", "\r"), "utf-16"),
        (NETSCAPE.replace("\t", "    "), "utf-8"),
        (NETSCAPE.replace("\t\n", "\n").replace("_.corp", "_corp"), "utf-8"),
        (
            json.dumps(
                [SID | {"expirationDate": 4e9 + 0.5, "sameSite": "unspecified"}, EMPTY | {"session": True}]
            ),
            "utf-8-sig",
        ),
        (json.dumps([SID | {"expiry": 4e12, "domain": "corp.test", "hostOnly": False}, EMPTY]), "utf-8"),
        (
            json.dumps({"cookies": [SID | {"expires": "2096-10-02T07:06:40Z"}, EMPTY | {"expires": -1}]}),
            "utf-8",
        ),
    ],
)
def test_every_spelling_gives_the_same_cookies(read, text, encoding):
    assert read(text, encoding).cookies == COOKIES


def test_storage_state_keeps_only_what_is_in_scope(read):
    items = [{"name": "token", "value": "secret"}]
    origins = [{"origin": f"https://{host}", "localStorage": items} for host in ("corp.test", "else.test")]
    cookies = [SID | {"sameSite": "no_restriction"}, EMPTY | {"partitionKey": "https://else.test"}]
    session = read(json.dumps({"cookies": cookies, "origins": origins}))
    assert [(cookie.name, cookie.same_site) for cookie in session.cookies] == [("sid", "None")]
    assert session.origins == (Storage("https://corp.test", {"token": "secret"}),)
    assert session.allowed_storage_origins == ("https://corp.test",)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (NETSCAPE + "sid=secret", "Line 6 of"),
        (NETSCAPE.replace("secret=", "secret\t"), "Line 3 of"),
        (NETSCAPE.replace("4000000000", "secret"), "Line 3 of"),
        ('[\n{"value": secret}]', "Line 2 of"),
        (json.dumps([SID, {"name": "a", "value": "secret"}]), "Entry 2 of the cookies"),
        ('{"sid": "secret"}', "neither a list of cookies"),
        ("", "holds no cookies"),
    ],
)
def test_a_bad_file_is_located_not_quoted_and_replaces_nothing(read, text, expected):
    read(NETSCAPE)
    with pytest.raises(AgetError, match=expected) as caught:
        read(text)
    assert "secret" not in str(caught.value)
    assert store.load("work").cookies == COOKIES


def test_the_command_warns_of_a_parent_domain(aget, home):
    words = ["session", "import", "file", "-", "--name", "work", "--allow-domain", "app.corp.test"]
    envelope = aget.envelope(*words, stdin=NETSCAPE)
    assert envelope["command"] == "session.import.file"
    assert envelope["data"] == {"source": "file", "name": "work", "cookie_count": 1, "origin_count": 0}
    assert "--allow-domain corp.test" in envelope["warnings"][0]
    assert (home / "sessions/work.json").stat().st_mode & 0o777 == 0o600
