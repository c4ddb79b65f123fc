import pytest

from aget import urls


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
