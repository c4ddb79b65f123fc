import re

from aget.sessions import store
from support.sessions import save_session


def test_inspect_redacts_every_value_and_marks_the_expired(aget, site):
    save_session(site, cookie="secret", token="secret", stored="secret", expires=1)
    data = aget.data("session", "inspect", "work")
    assert data["cookies"] == [
        {
            "name": "sid",
            "value": "<redacted>",
            "domain": site.host,
            "path": "/",
            "http_only": False,
            "secure": False,
            "source_session": None,
            "expired": True,
        }
    ]
    assert data["expired_cookie_count"] == 1
    assert "source" not in data
    assert "secret" not in str(data)
    text = aget("session", "inspect", "work").stdout
    assert "sid=<redacted>  (expired)" in text
    assert text.count("<redacted>") == 4
    assert aget("session", "inspect", "work", "--show-secrets").stdout.count("secret") == 4


def test_compose_list_and_delete(aget, site, other_site):
    save_session(site, "a", cookie="1")
    save_session(other_site, "b", cookie="2", stored="3")
    save_session(site, "c", cookie="4")
    data = aget.data("session", "compose", "both", "--session", "a", "--session", "b")
    assert data == {"name": "both", "source_sessions": ["a", "b"], "cookie_count": 2, "origin_count": 1}
    assert aget.error("session", "compose", "both", "--session", "a")["code"] == "usage_error"
    assert (
        aget.error("session", "compose", "x", "--session", "a", "--session", "c")["code"]
        == "session_conflict"
    )
    assert aget.data("session", "list") == {"sessions": ["a", "b", "both", "c"]}
    assert [aget.data("session", "delete", "a")["deleted"] for _ in range(2)] == [True, False]
    assert aget.error("session", "inspect", "a")["code"] == "io_error"
    assert store.names() == ["b", "both", "c"]


def test_commands_without_a_browser_load_neither_playwright_nor_scrapy(aget):
    for words, code in ((["list"], 0), (["login", "cancel", "x"], 1)):
        imports = aget("session", *words, code=code, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
        assert "aget.sessions.store" in imports
        assert not re.search(r"\| +(playwright|scrapy)\b", imports)
