import itertools

import ada_url
import pytest

from aget import urls
from aget.html.links import Resolver


def test_spellings_of_one_page_share_a_key():
    spellings = ["http://H:80/a/%7Eb/%c3%a9?y=2&x=1#top", "http://h/a/./~b/é?x=1&y=2"]
    assert len({urls.duplicate_key(urls.resolve(None, url)) for url in spellings}) == 1


@pytest.mark.parametrize(
    ("a", "b"), [("/a", "/a/"), ("/a%2Fb", "/a/b"), ("/A", "/a"), ("/?x=1&x=2", "/?x=2&x=1")]
)
def test_different_pages_keep_different_keys(a, b):
    assert urls.duplicate_key(f"http://h{a}") != urls.duplicate_key(f"http://h{b}")


def test_redaction_removes_credentials_query_and_fragment():
    assert urls.redacted("https://me:p@ss@h/a?token=1#x") == "https://h/a?<redacted>"
    assert urls.redacted("https://h/a@b#x") == "https://h/a@b#<redacted>"


@pytest.mark.parametrize(
    "typed", ["example.com", " .Example.COM. ", "*.example.com", "https://example.com:8443/a"]
)
def test_domains_as_people_type_them(typed):
    assert urls.domain(typed) == "example.com"


@pytest.mark.parametrize(
    "start",
    [
        "http://Example.COM:80",
        "https://0x7f.1:8443",
        "http://a:b",
        "http://a.test:99999",
        "http://u:p@a.test",
    ],
)
@pytest.mark.parametrize("rest", ["", "/", "/@b.test/", "\\@b.test/", "?/@b.test", "@b.test/", "\t.b.test/"])
def test_a_remembered_site_is_the_one_that_the_whole_url_names(start, rest):
    url = start + rest
    parsed = ada_url.parse_url(url) if ada_url.check_url(url) else {"hostname": "", "origin": ""}
    assert (urls.host(url), urls.origin(url)) == (parsed["hostname"], parsed["origin"])


@pytest.mark.parametrize("base", ["http://h/a/b?q", "file:///C:/a/b.html", ""])
def test_a_link_resolves_as_the_parser_would_resolve_it(base):
    pieces = ["", "/", "a", ".", "../", "%2e", "?", ":", "'", "\\", "é", "https://H:443/", "http://1/"]
    resolve = Resolver(base)
    references = set(map("".join, itertools.product(pieces, repeat=3)))
    assert {r: resolve(r) for r in references} == {r: urls.resolve(base, r) for r in references}
