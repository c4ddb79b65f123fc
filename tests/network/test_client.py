"""Malformed headers, resets and bad certificates."""

import datetime
import gzip
import socket
import ssl
import struct

import pytest
import trustme

from aget.jobs.fetch import GetJob
from support.proxy import Proxy
from support.site import Site, redirect
from support.spiders import batch, content, in_reactor, run

BAD_HEADERS = [
    "\u2018x-frame-options\u2019: \u2018DENY\u2019".encode(),
    b"no colon",
    b"Two Words: x",
    b"Server : x",
    b": no name",
    b" indented: x",
    b"\t",
    b"X-\x00: \x01",
    b"ETag: a\x00b\rc\xff",
    b"Set-Cookie: \xff\x00=\xfe; expires=\xff; domain=\xff",
    b"Content-Type: \xff/\xfe; charset=\xff",
    b"Content-Type: text/html; charset=rot13",
    b"Content-Disposition: \xff; filename",
    b"Content-Length: many",
    b"Content-Length: -1",
    b"Content-Length:",
    b"Transfer-Encoding: identity",
    b"Content-Encoding: \xff",
    b'Cache-Control: must-revalidate, max-age=\xb2, "\r\nExpires: \xff',
    b"Referrer-Policy: \xff",
    b"Content-Security-Policy: " + b"a" * 200_000,
]


def raw(head, body, reset=False):
    def route(request):
        request.wfile.write(b"HTTP/1.1 200 OK\r\n" + head + b"\r\nConnection: close\r\n\r\n" + body)
        if reset:
            request.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            socket.close(request.connection.detach())

    return route


def serving(certificate, sent=None):
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    chain = b"".join(pem.bytes() for pem in certificate.cert_chain_pems[:sent])
    with trustme.Blob(certificate.private_key_pem.bytes() + chain).tempfile() as path:
        context.load_cert_chain(path)
    return Site(tls=context)


@pytest.fixture(params=["http", "https"])
def either_site(request, authority):
    with Site() if request.param == "http" else serving(authority.issue_cert("127.0.0.1")) as site:
        yield site


@in_reactor
async def test_one_bad_header_does_not_lose_the_page(either_site):
    site = either_site
    for number, header in enumerate(BAD_HEADERS):
        site[f"/first{number}"] = raw(header + b"\r\nContent-Length: 7", b"<p>Text")
        site[f"/last{number}"] = raw(b"Content-Length: 7\r\n" + header, b"<p>Text")
    items = await batch(*map(site, site.routes))
    assert [item["url"] for item in items if item["status"] != "ok" or "Text" not in content(item)] == []


@in_reactor
async def test_a_bad_header_does_not_excuse_a_short_body(site, monkeypatch):
    site["/whole"] = raw(b"no colon\r\nContent-Length: 7", b"<p>Text")
    site["/short"] = raw(b"no colon\r\nContent-Length: 70", b"<p>Text")
    with Proxy(site, login="me:pw") as proxy:
        monkeypatch.setenv("http_proxy", f"me:pw@{proxy.place}")
        whole, short = await batch(site("/whole"), site("/short"))
    assert (content(whole), short["error"]["reason"]) == ("Text\n", "incomplete_body")


@in_reactor
async def test_host_is_the_first_header_on_every_hop(site):
    site["/"], site["/odd"] = redirect("/odd"), raw(b"no colon", b"<p>Text")
    await batch(site())
    assert [seen.headers.keys()[0] for seen in site.seen] == ["Host"] * 3


@in_reactor
async def test_a_header_of_a_users_middleware_stays_one_line(site):
    site["/"] = "<p>Text"
    await run(GetJob, {"DEFAULT_REQUEST_HEADERS": {"X-A": "1\r\nX-B: 2", "X-Empty": ""}}, url=site())
    assert [site.seen[0].headers[name] for name in ("X-A", "X-B", "X-Empty")] == ["1  X-B: 2", None, ""]


@in_reactor
async def test_a_reset_fails_a_body_of_any_type(either_site, home, tmp_path):
    bodies = {b"text/html": b"<p>Half", b"text/plain": b"Half", b"application/json": b"[1,", b"text/csv": b""}
    for media_type, body in bodies.items():
        either_site[f"/{media_type.decode()}"] = raw(b"Content-Type: " + media_type, body, reset=True)
    items = await batch(*map(either_site, either_site.routes), mirror=tmp_path / "mirror")
    assert [item["error"]["reason"] for item in items] == ["incomplete_body"] * len(bodies)
    assert [*home.glob("cache/*"), *tmp_path.glob("mirror/**/text/*")] == []


@in_reactor
async def test_a_whole_body_with_no_length_raises_no_alarm(either_site):
    either_site["/text"] = raw(b"Content-Type: text/plain", b"All")
    either_site["/terse"] = raw(b"Content-Type: text/html", b"<!doctype html><html lang=en><p>All</p>")
    either_site["/closed"] = raw(b"Content-Type: text/html", b"<html><p>All</html>\n", reset=True)
    either_site["/packed"] = raw(b"Content-Encoding: gzip", gzip.compress(b"All"), reset=True)
    items = await batch(*map(either_site, either_site.routes))
    assert [(content(item), item.get("warnings")) for item in items] == [("All\n", None)] * 4


@pytest.mark.parametrize(
    ("fault", "cause", "step"),
    [
        ("old", "expired on 2020-01-02", "renew"),
        ("early", "not yet valid", "clock"),
        ("misnamed", "wrong host: it names other.test.", "host name"),
        ("nameless", "names no host", "subjectAltName"),
        ("foreign", "comes from an unknown root", "SSL_CERT_FILE"),
        ("short", "intermediate", "SSL_CERT_FILE"),
    ],
)
@in_reactor
async def test_a_refused_certificate_names_its_cause(authority, fault, cause, step):
    def dated(year):
        start, end = (datetime.datetime(year, 1, day) for day in (1, 2))
        return authority.issue_cert("127.0.0.1", not_before=start, not_after=end)

    certificate = {
        "old": dated(2020),
        "early": dated(2200),
        "misnamed": authority.issue_cert("other.test"),
        "nameless": authority.issue_cert("me@own.test", common_name="127.0.0.1"),
        "foreign": trustme.CA(organization_name="Other Root").issue_cert("127.0.0.1"),
        "short": authority.create_child_ca().issue_cert("127.0.0.1"),
    }[fault]
    with serving(certificate, sent=1) as site:
        (item,) = await batch(site())
    assert (item["error"]["reason"], site.seen) == ("tls_certificate", [])
    assert cause in item["error"]["message"]
    assert step in item["error"]["retry"]
