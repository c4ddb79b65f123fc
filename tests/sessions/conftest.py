import json
from urllib.parse import parse_qs

import pytest

from support.processes import marked
from support.site import Reply, page, redirect, wait_until

FORM = """<form method="post" action="/check"><input name="user"><input name="password" type="password"></form>
<script>const f = document.forms[0]; f.user.value = "ada"; f.password.value = "pw"; f.submit()</script>"""
WELCOME = """<script>localStorage.token = "local-secret"; localStorage.setItem("key", "é");
sessionStorage.tab = "tab-secret"; fetch("/done")</script>"""


@pytest.fixture
def portal(site, other_site):
    """A site to log in to, by a form that fills itself in or through a provider on `other_site`."""

    def admit():
        cookies = ["sid=sid-secret; HttpOnly; Path=/", "keep=keep-secret; Max-Age=9999; Path=/"]
        return redirect("/welcome", **{"Set-Cookie": cookies})

    def private(html):
        def route(request):
            return html if "sid=sid-secret" in request.headers.get("Cookie", "") else Reply("Sign in", 401)

        return route

    def provider(request):
        if "sid=provider-secret" not in request.headers.get("Cookie", ""):
            return "<script>fetch('/stranger')</script>"
        return f"<script>location = '{site('/callback')}?code=' + localStorage.token + sessionStorage.tab</script>"

    site["/login"] = FORM
    site["/check"] = lambda request: admit() if parse_qs(request.body)[b"password"] == [b"pw"] else "No"
    site["/sso"] = redirect(other_site("/authorize"))
    site["/callback?code=grantgrant"] = lambda request: admit()
    site["/welcome"] = WELCOME
    site["/account"] = private(page("Account", "/orders"))
    site["/orders"] = private(page("Orders"))
    site["/app"] = "<main></main><script>document.querySelector('main').append(localStorage.token)</script>"
    other_site["/authorize"] = provider
    return site


@pytest.fixture
def saved(home):
    return lambda name="work": json.loads((home / "sessions" / f"{name}.json").read_text())


@pytest.fixture
def assert_nothing_left(home):
    def check():
        wait_until(lambda: not marked(str(home)))
        assert list((home / "tmp").iterdir()) == []

    return check


@pytest.fixture
def snap_folder(tmp_path, monkeypatch, loopback_chromium):
    """Chromium as a snap: a link to `snap`, which here lets it use a profile only in the snap's own folder."""
    (folder := tmp_path / "user/snap/chromium/common").mkdir(parents=True)
    confined = f'case "$*" in *--user-data-dir={folder}/*) exec {loopback_chromium} "$@";; esac; exit 21'
    (tmp_path / "snap").write_text(f"#!/bin/sh\n{confined}\n")
    (tmp_path / "snap").chmod(0o755)
    (tmp_path / "chromium").symlink_to("snap")
    monkeypatch.setenv("AGET_CHROME_COMMAND", str(tmp_path / "chromium"))
    monkeypatch.setenv("HOME", str(tmp_path / "user"))
    monkeypatch.delenv("XDG_CONFIG_HOME", raising=False)
    return folder
