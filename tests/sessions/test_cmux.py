import json

import pytest

from aget.sessions import store
from aget.sessions.model import Cookie, Session

IMPORT = "session import cmux --surface s:1 --name work --allow-domain corp.test".split()


@pytest.fixture
def cmux(tmp_path, monkeypatch):
    """A stand-in that notes its arguments and prints a reply."""

    def install(reply, code=0):
        (tmp_path / "cmux").write_text(
            f"#!/bin/sh\necho \"$@\" >> {tmp_path}/calls\necho '{reply}'\nexit {code}\n"
        )
        (tmp_path / "cmux").chmod(0o755)

    monkeypatch.setenv("AGET_CMUX_COMMAND", str(tmp_path / "cmux"))
    return install


def test_cookies_are_asked_for_by_domain_and_filtered_again(aget, cmux, tmp_path):
    base = {"value": "1", "path": "/", "secure": True, "session_only": False, "expires": 4_000_000_000}
    cookies = [
        base | {"name": "a", "domain": ".corp.test", "httpOnly": False},
        base | {"name": "b", "domain": "two.test", "session_only": True},
        base | {"name": "c", "domain": "notcorp.test"},
    ]
    cmux(json.dumps({"cookies": cookies, "surface_id": "x"}))
    assert aget.data(*IMPORT, "--allow-domain", "two.test") == {
        "source": "cmux",
        "name": "work",
        "cookie_count": 2,
    }
    assert (tmp_path / "calls").read_text().splitlines() == [
        f"--json browser --surface s:1 cookies get --domain {domain}" for domain in ("corp.test", "two.test")
    ]
    assert store.load("work").cookies == (
        Cookie("a", "1", ".corp.test", "/", 4_000_000_000, False, True),
        Cookie("b", "1", "two.test", "/", None, True, True),
    )


def test_an_empty_result_replaces_no_session(aget, cmux):
    saved = Session("work", {"type": "manual"}, cookies=(Cookie("a", "1", "corp.test"),))
    store.save(saved)
    cmux('{"cookies": []}')
    assert aget.error(*IMPORT)["code"] == "requires_user_action"
    assert store.load("work").cookies == saved.cookies


def test_an_empty_result_is_saved(aget, cmux):
    cmux('{"cookies": []}')
    assert aget.data(*IMPORT)["cookie_count"] == 0
    assert store.names() == ["work"]


@pytest.mark.parametrize(
    ("exit_code", "code"),
    [
        (None, "backend_unavailable"),
        (127, "backend_unavailable"),
        (1, "extraction_failed"),
        (0, "extraction_failed"),
    ],
)
def test_failures_quote_no_output(aget, cmux, exit_code, code):
    if exit_code is not None:
        cmux("secret", exit_code)
    error = aget.error(*IMPORT)
    assert error["code"] == code
    assert "secret" not in str(error)
    assert store.names() == []
