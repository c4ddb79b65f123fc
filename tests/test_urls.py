import pytest

from aget import urls


@pytest.mark.parametrize(
    "host",
    "localhost LOCALHOST. app.localhost 127.0.0.1 127.1 0x7f.0.0.1 2130706433 0177.0.0.1 0.0.0.0 10.1.2.3 "
    "172.16.0.1 192.168.1.1:8080 169.254.0.7 100.64.0.1 [::1] [::] [fe80::1] [fd00::1] [::ffff:10.0.0.1] "
    "１２７.０.０.１ example.com@127.0.0.1".split(),
)
def test_a_public_start_never_leads_to_a_local_address(host):
    assert urls.leads_inward("https://example.com/", f"http://{host}/admin")
    assert not urls.leads_inward("http://localhost:8000/", f"http://{host}/admin")


@pytest.mark.parametrize("host", ["example.org", "localhost.example.org", "93.184.216.34", "[2606:2800::1]"])
def test_public_addresses_are_open(host):
    assert not urls.leads_inward("https://example.com/", f"http://{host}/")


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
