"""Failures that share the code `extraction_failed` can be told apart."""

import pytest

from support.servers import free_port
from support.site import Reply, page, redirect
from support.spiders import batch, crawl, in_reactor


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (redirect("/"), "too_many_redirects"),
        (redirect("ftp://127.0.0.1/"), "bad_redirect"),
        (Reply(b"broken", headers={"Content-Encoding": "gzip"}), "incomplete_body"),
        (lambda request: None, "connection_failed"),
    ],
)
@in_reactor
async def test_a_bad_answer(site, reply, reason):
    site["/"] = reply
    [row] = await batch(site())
    assert row["error"]["reason"] == reason


@pytest.mark.parametrize(
    ("url", "reason"),
    [
        ("http://127.0.0.1:{closed}/", "connection_refused"),
        ("https://127.0.0.1:{plain}/", "tls_handshake"),
        ("gopher://127.0.0.1/", "bad_url"),
        ("file:///no/such/file.html", "file_unreadable"),
    ],
)
@in_reactor
async def test_a_bad_address(site, url, reason):
    [row] = await batch(url.format(closed=free_port(), plain=site.port))
    assert row["error"]["reason"] == reason


@pytest.mark.parametrize(
    ("robots", "reason"),
    [(Reply("User-agent: *\nDisallow: /"), "robots_disallowed"), (Reply(status=500), "robots_unreachable")],
)
@in_reactor
async def test_robots_txt(site, robots, reason):
    site["/"], site["/robots.txt"] = page("Home"), robots
    assert (await crawl(site()))["items"][0]["error"]["reason"] == reason
