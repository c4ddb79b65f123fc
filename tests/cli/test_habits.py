"""What people type when they know curl, and have not read aget's help."""

import json

import pytest

from aget.jobs.addresses import typed
from support.site import Reply, page, redirect


@pytest.mark.parametrize(
    ("word", "url"),
    [
        ("docs.example.com/a?b#c", "https://docs.example.com/a?b#c"),
        ("bücher.example", "https://bücher.example"),
        ("wiki:8443/start", "https://wiki:8443/start"),
        ("192.0.2.7/status", "https://192.0.2.7/status"),
        ("localhost:3000", "http://localhost:3000"),
        ("app.localhost/x", "http://app.localhost/x"),
        ("[::1]:8000/", "http://[::1]:8000/"),
        ("notes.md", "notes.md"),
        ("guide/install", "guide/install"),
        ("kit@mail.example", "kit@mail.example"),
        ("mailto:kit@mail.example", "mailto:kit@mail.example"),
    ],
)
def test_an_address_gets_its_scheme(word, url):
    assert typed(word) == url


def test_every_command_takes_an_address_without_a_scheme(aget, site):
    site["/"], bare = page("Start", "/next"), site.origin.removeprefix("http://")
    assert "# Start" in aget(bare).stdout
    assert site("/next") in aget("map", bare).stdout
    assert aget.data("crawl", bare, "--limit", 1)["summary"]["succeeded"] == 1
    assert aget.data("batch", "-", stdin=f"{bare}/\n")["summary"]["succeeded"] == 1


def test_a_file_is_read_unless_it_could_be_a_site(aget, tmp_path):
    for name in ("my page #1.html", "site.localhost"):
        (tmp_path / name).write_text("<h1>Saved</h1>")
    assert aget("get", "my page #1.html", cwd=tmp_path).stdout == "# Saved\n"
    error = aget.error("get", "site.localhost", cwd=tmp_path)
    assert "./site.localhost or https://site.localhost" in error["retry"]
    assert aget("get", "./site.localhost", cwd=tmp_path).stdout == "# Saved\n"


def test_a_piped_page_is_known_by_its_content_and_takes_a_base(aget):
    markup = '<!doctype html><h1>Piped</h1><p>See <a href="next">the rest</a>.</p>'
    assert "[the rest](next)" in aget("get", "-", stdin=markup).stdout
    based = aget("get", "-", "--base", "http://127.0.0.1/docs/", stdin=markup).stdout
    assert "[the rest](http://127.0.0.1/docs/next)" in based


def test_curls_flags(aget, tmp_path):
    done = aget("get", "-sSL", "-X", "GET", "raw:<h1>Hi</h1>", "--json", "-o", tmp_path / "out.md")
    assert json.loads(done.stdout)["ok"]
    assert (tmp_path / "out.md").read_text().strip() == "# Hi"
    assert aget("get", "raw:<h1>Hi</h1>", "-o", "-", cwd=tmp_path).stdout == "# Hi\n"


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["raw:b"], "aget batch"),
        (["-X", "POST"], "only reads"),
        (["-d", "key=MARKER"], "only reads"),
        (["-H", "authorization: Bearer MARKER"], "session import header"),
        (["-H", "Cookie: sid=MARKER"], "session import header"),
        (["-H", "MARKER"], "'Name: value'"),
        (["-H", "X-Key: MARKER\r\nX-Other: 1"], "one line"),
        (["-H", "Host: MARKER"], "itself"),
    ],
)
def test_what_aget_does_not_do_gets_a_next_step(aget, words, cause):
    message = aget("get", "raw:a", *words, code=1).stderr
    assert cause in message
    assert "MARKER" not in message


def test_a_header_stays_at_its_origin(aget, site, other_site):
    site["/"], site["/on"], other_site["/"] = redirect("/on"), redirect(other_site()), page("Elsewhere")
    aget("get", site(), "-H", "X-Key: one", "-H", "User-Agent: mine")
    assert [(s.headers["X-Key"], s.headers["User-Agent"]) for s in site.seen] == [("one", "mine")] * 2
    [elsewhere] = other_site.seen
    assert "X-Key" not in elsewhere.headers
    assert elsewhere.headers["User-Agent"].startswith("aget/")


def test_a_header_stays_at_its_origin_in_the_browser(aget, site, other_site):
    site["/"] = Reply(
        f"<h1>App</h1><script src='/own.js'></script><script src='{other_site('/x.js')}'></script>"
    )
    aget("get", site(), "-H", "X-Key: one", "-H", "Accept-Language: de", "--render", "always")
    own = next(seen.headers for seen in site.seen if seen.path == "/own.js")
    assert (own["X-Key"], own["Accept-Language"]) == ("one", "de")
    assert [seen.headers["X-Key"] for seen in other_site.seen] == [None]


def test_a_header_is_part_of_the_cache_key(aget, site):
    site["/"] = lambda seen: page(f"In {seen.headers['Accept-Language']}")
    asked = [
        aget.data("get", site(), "-H", line)
        for line in ("Accept-Language: de", "Accept-Language: fr", "accept-language:de")
    ]
    assert [(data["cache"]["status"], data["content"][:7]) for data in asked] == [
        ("miss", "# In de"),
        ("miss", "# In fr"),
        ("hit", "# In de"),
    ]


def test_a_headers_value_is_stored_nowhere_so_a_resume_asks_for_it(aget, site, tmp_path):
    site["/"], site["/next"], out = page("Start", "/next"), page("Next"), tmp_path / "out"
    header = ("-H", "X-Key: MARKER")
    aget("crawl", site(), "--limit", 1, "-o", out, *header)
    assert "-H again, for x-key" in aget.error("crawl", "--resume", out, "--limit", 2)["retry"]
    aget("crawl", "--resume", out, "--limit", 2, *header)
    assert (site.seen[-1].path, site.seen[-1].headers["X-Key"]) == ("/next", "MARKER")
    assert "MARKER" not in aget("get", site(), "--capture-trace", "--verbose", *header).stderr
    assert not [path for path in tmp_path.rglob("*") if path.is_file() and b"MARKER" in path.read_bytes()]


def test_a_drag_to_the_left_is_no_option(aget):
    assert "No browser named" in aget("browse", "drag", "e1", "-16,+126", code=1).stderr
