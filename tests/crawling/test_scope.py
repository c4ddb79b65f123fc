import pytest

from aget.crawling.scope import Scope, guess_type, matches
from aget.jobs.fetch import LinkRules


def scope(final_url="https://h.example/docs/a", links=(), **rules):
    return Scope.around(LinkRules(**rules), final_url, final_url, links)


@pytest.mark.parametrize(
    ("path", "links", "prefix"),
    [
        ("/docs/a", [], "/docs/"),
        ("/docs", ["https://h.example/docs/a"], "/docs/"),
        ("/docs", ["https://h.example/docs-old/a", "https://other.example/docs/a"], "/"),
        ("/docs/3.11", ["https://h.example/docs/3.11/a"], "/docs/3.11/"),
        ("/a.html", ["https://h.example/a.html/b"], "/"),
    ],
)
def test_path_prefix(path, links, prefix):
    assert scope(f"https://h.example{path}", links).path_prefix == prefix


@pytest.mark.parametrize(
    ("url", "rules", "reason"),
    [
        ("https://h.example/docs/b", {}, None),
        ("https://h.example/docs", {}, None),
        ("https://h.example/docs-old/b", {}, "path"),
        ("http://h.example/docs/b", {}, "origin"),
        ("https://h.example:8443/docs/b", {}, "origin"),
        ("https://cdn.other.example/docs/b", {"allow_domain": ("Other.example",)}, None),
        ("https://another.example/docs/b", {"allow_domain": ("other.example",)}, "origin"),
        ("https://other.example/b", {"allow_domain": ("other.example",)}, "path"),
        ("file:///docs/b", {"any_origin": True}, "scheme"),
        ("http://10.0.0.1/docs/b", {"any_origin": True}, "local_address"),
        ("https://h.example/docs/b", {"include": ("b",), "exclude": ("/docs/*",)}, "pattern"),
        ("https://h.example/docs/b.pdf", {"content_type": ("text/html",)}, "content_type"),
    ],
)
def test_refusal(url, rules, reason):
    assert scope(**rules).refusal(url) == reason


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("docs", True),
        ("DOCS", False),
        ("*.html", False),
        ("*.html*", True),
        ("/docs/*.html", True),
        ("d*", False),
    ],
)
def test_patterns(pattern, expected):
    assert matches(pattern, "https://h.example/docs/a.html?x=[1]") is expected


def test_types_are_guessed_from_the_path():
    guessed = [guess_type(f"http://h/{path}") for path in ("a.PDF?x", "a/", "a", "a.md", "a.png")]
    assert guessed == ["application/pdf", "text/html", "text/html", "text/plain", None]
