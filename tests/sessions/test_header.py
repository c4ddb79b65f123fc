import pytest

from aget.logins.imports.header import import_header
from aget.sessions import store
from aget.sessions.model import Cookie
from support.site import page


def test_headers_add_up_and_are_sent(aget, site):
    words = ["session", "import", "header", "--name", "api", "--origin", site("/any/path"), "--header"]
    aget(*words, "Authorization", "--stdin", stdin="old")
    aget(*words, "authorization", "--stdin", stdin="Authorization: Bearer secret\r\n")
    data = aget.data(*words, "X-Key", "--from-env", "KEY", env={"KEY": "key"})
    assert data == {
        "source": "header",
        "name": "api",
        "origin": site.origin,
        "header": "X-Key",
        "header_count": 2,
    }
    site["/"] = page("Home")
    aget("get", site(), "--session", "api")
    assert (site.seen[0].headers["Authorization"], site.seen[0].headers["X-Key"]) == ("Bearer secret", "key")


def test_a_cookie_header_becomes_cookies():
    import_header("api", "https://corp.test", "Cookie", "a=1; b=x=y;")
    expected = tuple(Cookie(*pair, "corp.test", secure=True) for pair in [("a", "1"), ("b", "x=y")])
    assert (store.load("api").cookies, store.load("api").headers) == (expected, ())


@pytest.mark.parametrize(
    ("words", "stdin", "code"),
    [
        (["X-Key: secret", "--stdin"], "1", 1),
        (["X-Key", "--from-env", "secret"], "", 1),
        (["X-Key", "--stdin"], "secret\nX-Other: 1", 1),
        (["X-Key", "--stdin"], "\n", 1),
        (["Host", "--stdin"], "secret", 1),
        (["X-Key", "secret"], "", 2),
    ],
)
def test_mistakes_do_not_echo_the_secret(aget, words, stdin, code):
    command = ["session", "import", "header", "--name", "api", "--origin", "https://corp.test", "--header"]
    error = aget.error(*command, *words, stdin=stdin, code=code)
    assert error["code"] == "usage_error"
    assert "secret" not in str(error)
    assert store.names() == []
