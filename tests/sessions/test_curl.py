import os
import pty

import pytest

from aget.errors import AgetError
from aget.logins.imports import curl
from aget.sessions import store
from support.site import page

CHROME = r"""curl 'https://app.example.com/inbox?x=1' \
  -H 'accept: text/html' \
  -H $'authorization: Bearer MARKER\u0021' \
  -b 'sid=a%22b; theme="dark"' \
  -H 'referer: https://other.example.org/' \
  --data-raw 'https://third.example.org'"""
FIREFOX = r"""curl 'https://app.example.com/inbox' --compressed -H 'Authorization: Bearer MARKER!' -H 'Cookie: sid=a%22b; theme="dark"' -H 'Sec-Fetch-Mode: navigate'"""
CMD = r"""curl ^"https://app.example.com/inbox?x=1^&y=2^" ^
  -H ^"authorization: Bearer MARKER^!^" ^
  -b ^"sid=a^%^22b; theme=^\^"dark^\^"^"
"""


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize("command", [CHROME, FIREFOX, CMD])
def test_each_browsers_form_gives_the_login_and_nothing_else(command, line_end):
    curl.import_command("work", command.replace("\n", line_end))
    session = store.load("work")
    assert [(c.name, c.value, c.domain) for c in session.cookies] == [
        ("sid", "a%22b", "app.example.com"),
        ("theme", '"dark"', "app.example.com"),
    ]
    assert [(h.origin, h.name.lower(), h.value) for h in session.headers] == [
        ("https://app.example.com", "authorization", "Bearer MARKER!")
    ]


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("sid=MARKER", "not a curl command"),
        ("curl 'https://example.com' -b 'sid=MARKER", "cut short"),
        ("curl 'https://example.com' -b 'sid=MARKER' ;\ncurl 'https://example.org'", "one HTTP"),
        ("curl 'https://example.com/?MARKER' -H 'Accept: */*'", "no cookie or token"),
    ],
)
def test_a_bad_command_is_refused_without_being_quoted(command, cause):
    with pytest.raises(AgetError, match=cause) as raised:
        curl.import_command("work", command)
    assert "MARKER" not in str(raised.value)
    assert not store.exists("work")


def test_a_long_command_pasted_at_a_terminal_logs_in(aget, site):
    site["/"], cookie = page("Inbox"), "sid=" + "a" * 5000
    keyboard, terminal = pty.openpty()
    with aget.start("session", "import", "curl", "--name", "work", stdin=terminal) as importing:
        assert "Paste" in importing.stderr.readline()
        os.write(keyboard, f"curl '{site()}' -b '{cookie}'\x04".encode())
        assert "Cookies: 1" in importing.stdout.read()
    os.close(keyboard)
    os.close(terminal)
    aget("get", site(), "--session", "work")
    assert site.seen[-1].headers["Cookie"] == cookie


def test_import_file_knows_the_command_too(aget):
    words = ["session", "import", "file", "-", "--name", "work", "--allow-domain"]
    assert aget.error(*words, "example.org", stdin=CHROME)["code"] == "requires_user_action"
    assert aget.data(*words, "example.com", stdin=CHROME)["cookie_count"] == 2
