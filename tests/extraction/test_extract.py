import json

import pytest

from aget.errors import AgetError
from aget.extraction import input_types
from aget.extraction.truncate import truncate
from support import pdf
from support.markdown import read

PAGE = """<title>A page</title><meta name="Description" content="About it">
<meta property="og:type" content="doc">
<nav><a href="/">Home</a> <a href="/pricing">Pricing</a></nav>
<main><h1>Heading</h1><p class="x" onclick="f()">The first paragraph has a <a href="b#c">link</a> in it.</p>
<p class="x">The second paragraph ends the page.</p><script>hidden()</script><!-- note --></main>"""


def test_main_content_with_absolute_links():
    document = read(PAGE)
    assert document.content == (
        "# Heading\n\nThe first paragraph has a [link](https://h.example/docs/guide/b#c) in it.\n\n"
        "The second paragraph ends the page."
    )
    assert (
        document.metadata.items() >= {"title": "A page", "description": "About it", "og:type": "doc"}.items()
    )
    assert [link.text for link in document.links] == ["Home", "Pricing", "link"]


def test_full_page_keeps_navigation():
    assert "Pricing" in read(PAGE, full_page=True).content


def test_base_element_sets_the_link_base():
    assert read('<base href="/v2/"><p><a href="b">b</a>').content == "[b](https://h.example/v2/b)"


def test_selectors_keep_all_matches_once_and_narrow_links():
    document = read(PAGE, selector="css:main p, main a", content_format="text")
    assert document.content == "The first paragraph has a link in it.\n\nThe second paragraph ends the page."
    assert [link.url for link in document.links] == ["https://h.example/docs/guide/b"]
    assert "first" not in read(PAGE, exclude_selector="p:first-of-type").content


def test_an_unmatched_selector_warns_and_gives_the_main_content():
    document = read(PAGE, selector=".none")
    assert document.content == read(PAGE).content
    assert "--selector" in document.warnings[0]


def test_html_is_cleaned_inner_for_one_match_and_outer_for_several():
    assert read(PAGE, selector="h1", content_format="html").content == "Heading"
    assert read(PAGE, selector=".x", content_format="html").content.startswith('<p class="x">The first')
    whole = read(PAGE, content_format="html").content
    assert "Pricing" in whole
    assert not any(gone in whole for gone in ("script", "note", "onclick", "meta"))


def test_text_keeps_code_rows_and_word_boundaries():
    body = "<p>a <b>b</b>c<br>d</p><pre>x\n  y\n</pre><table><tr><td>1<td>2<tr><td>3<td>4</table>"
    assert read(body, content_format="text", full_page=True).content == "a bc\nd\n\nx\n  y\n\n1\t2\n3\t4"


@pytest.mark.parametrize(
    "body",
    [
        "<div>" * 1500 + "kept",
        "<blockquote><ul><li>" * 400 + "kept",
        "<html><body>a</body></html><p>kept</p>",
        "<body>a</body>kept",
        "<head><title>t</title><my-app>kept</my-app>",
        "<p>\x1b&#27;&#xFFFF;<span>kept</span>\x00</p>",
    ],
)
@pytest.mark.parametrize("content_format", ["markdown", "text", "html"])
def test_odd_markup_loses_no_text(body, content_format):
    assert "kept" in read(body, content_format=content_format).content


def test_nesting_past_the_limit_is_refused_not_dropped():
    with pytest.raises(AgetError) as caught:
        read("<div>" * 3000 + "text")
    assert caught.value.code == "limit_exceeded"


def test_json_bodies_keep_their_numbers_and_stay_valid_when_cut():
    body = '{"big": 1.00000000000000000001, "text": "' + 'é\\"' * 50 + '"}'
    content = read(body, input_types.JSON, content_format="json").content
    assert "1.00000000000000000001" in content.partition('"data"')[2]
    for limit in range(85, 200):
        cut = truncate(content, limit, "json")
        assert limit - 1 <= len(cut) <= limit
        assert body.startswith(json.loads(cut)["content"])
        assert "data" not in json.loads(cut)


@pytest.mark.parametrize(
    ("content_type", "body", "kind"),
    [
        ("Application/XHTML+XML", b"<html/>", input_types.HTML),
        ("text/plain", b"<html>", input_types.TEXT),
        ("application/atom+xml", b"<feed/>", input_types.TEXT),
        ("application/ld+json", b"{}", input_types.JSON),
        (None, b"\n<!DOCTYPE html>", input_types.HTML),
        ("application/octet-stream", b"# Notes", input_types.TEXT),
        ("text/html", b"%PDF-1.7", input_types.PDF),
    ],
)
def test_bodies_are_read_by_their_type(content_type, body, kind):
    assert input_types.recognise(content_type, body) is kind


def test_a_pdf_comes_out_as_markdown_with_page_markers(aget, tmp_path):
    path = tmp_path / "paper.pdf"
    path.write_bytes(pdf.build(pdf.lines(72, 700, "Some *plain* words."), pdf.lines(72, 700, "The end.")))
    assert aget("get", path.as_uri()).stdout == (
        "<!-- page 1 -->\n\nSome \\*plain\\* words.\n\n<!-- page 2 -->\n\nThe end.\n"
    )
    path.write_bytes(pdf.build(pdf.PICTURE))
    assert aget.error("get", path.as_uri())["code"] == "unsupported_content"
