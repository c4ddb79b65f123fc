import json

import pytest

from support.markdown import URL, read

LINKED = {
    "@graph": [
        {"@type": "WebSite", "datePublished": "2001-01-01"},
        {"@type": "Article", "datePublished": "2024-05-06T07:08:09.123+02:00", "author": [{"name": "Staff"}]},
    ]
}
PAGE = f"""<html lang="de"><title>A: "b"</title><link rel="Canonical" href="/a">
<meta http-equiv="last-modified" content="Tue, 07 May 2024 10:00:00 GMT">
<script type="application/ld+json">{{broken</script>
<script type="application/ld+json">{json.dumps(LINKED)}</script><p>Text"""


def test_metadata_comes_from_meta_tags_and_json_ld():
    assert read(PAGE).metadata == {
        "title": 'A: "b"',
        "description": None,
        "keywords": None,
        "author": "Staff",
        "canonical_url": "https://h.example/a",
        "language": "de",
        "published": "2024-05-06T07:08:09+02:00",
        "next_url": None,
        "modified": "2024-05-07T10:00:00+00:00",
    }


def test_an_ambiguous_date_is_not_guessed():
    assert read("<meta name=date content=01/02/2024>").metadata["published"] is None


def test_a_page_cannot_fill_the_reply_with_metadata():
    tags = "".join(f"<meta property=og:{number} content={'x' * 9000}>" for number in range(200))
    assert len(json.dumps(read(tags).metadata)) < 15_000


def test_front_matter_is_quoted_yaml():
    assert read(PAGE, front_matter=True).content == (
        f'---\ntitle: "A: \\"b\\""\nurl: "{URL}"\npublished: "2024-05-06T07:08:09+02:00"\n'
        'modified: "2024-05-07T10:00:00+00:00"\n---\n\nText'
    )


PROSE = (
    "<p>" + "The kettle boils a litre of water in three minutes, and then it turns itself off. " * 6 + "</p>"
)


def metadata_of(byline, language="en", head=""):
    return read(f'<html lang="{language}">{head}<article><h1>Kettle</h1>{byline}{PROSE}</article>').metadata


@pytest.mark.parametrize(
    ("language", "text", "day"),
    [
        ("en", "Tuesday, March 3rd, 2026", "2026-03-03"),
        ("en", "24-Nov-2021", "2021-11-24"),
        ("fr", "Publié le 1er juillet 2025", "2025-07-01"),
        ("fr", "5 aou\u0302t 2025", "2025-08-05"),
        ("pt", "5 de dezembro de 2025", "2025-12-05"),
        ("tr", "9 Şubat 2026", "2026-02-09"),
        ("ru", "7 мая 2025", "2025-05-07"),
        ("ja", "2025年4月2日", "2025-04-02"),
        ("pl", "2 listopada 2025", "2025-11-02"),
        ("hr", "2. listopada 2025.", "2025-10-02"),
        ("", "2 listopada 2025", None),
        ("en", "Marketing 3, 2026", None),
        ("en-US", "01/02/2024", "2024-01-02"),
        ("en-GB", "01/02/2024", "2024-02-01"),
        ("fr", "01/02/2024", "2024-02-01"),
        ("de", "01.02.2024", "2024-02-01"),
        ("en", "01/02/2024", None),
        ("fr-CA", "01/02/2024", None),
        ("", "01/02/2024", None),
        ("", "13/02/2024", "2024-02-13"),
        ("", "02/13/2024", "2024-02-13"),
        ("en", "30 February 2024", None),
    ],
)
def test_a_plain_line_under_the_title_is_read_in_the_language_of_the_page(language, text, day):
    assert metadata_of(f"<div>{text}</div>", language)["published"] == day


@pytest.mark.parametrize(
    ("byline", "published", "modified"),
    [
        ("<p>Updated May 6, 2025 | Published May 1, 2024</p>", "2024-05-01", "2025-05-06"),
        ("<p>Posted May 1, 2024, updated May 6, 2025</p>", "2024-05-01", "2025-05-06"),
        ("<p>May 1, 2024</p><p>Last updated</p><p>May 6, 2025</p>", "2024-05-01", "2025-05-06"),
        ("<p>Updated May 6, 2025</p><p>May 1, 2024</p>", "2024-05-01", "2025-05-06"),
        ("<p><b>Last updated</b> on <span>May 6, 2025</span></p>", None, "2025-05-06"),
        ("<p>Aktualisiert am 6. Mai 2025</p>", None, "2025-05-06"),
        ("<p>By Ana Ruiz on May 1, 2024</p>", "2024-05-01", None),
    ],
)
def test_published_is_told_from_modified(byline, published, modified):
    found = metadata_of(byline)
    assert (found["published"], found["modified"]) == (published, modified)


@pytest.mark.parametrize(
    "markup",
    [
        "<p>Sale ends May 1, 2024</p>",
        "<p>Apply by May 1, 2024</p>",
        "<p>Public hearing May 1, 2024</p>",
        "<p>The hall opens on <b>May 1, 2024</b>.</p>",
        "<p>The hall opens on <time datetime=2024-05-01>May 1, 2024</time>.</p>",
        "<p><b>Deadline:</b> <span>May 1, 2024</span></p>",
        "<p><b>Deadline:</b> May 1, 2024</p>",
        "<dl><dt>Born</dt><dd>May 1, 1984</dd></dl>",
        "<table><tr><th>Order<th>Due<tr><td>17<td>2024-05-01</table>",
        "<pre>2024-05-01</pre>",
        "<div><h2><a href=/other>Another post</a></h2><p>May 1, 2024</p></div>",
        "<ul>" + "".join(f"<li>May {day}, 2024</li>" for day in range(1, 6)) + "</ul>",
        f"{PROSE}<p>May 1, 2024</p>",
    ],
)
def test_the_date_of_something_else_is_not_the_date_of_the_page(markup):
    assert metadata_of(markup)["published"] is None


@pytest.mark.parametrize(
    "markup",
    [
        "<p class=byline hidden>By Ana Ruiz | May 1, 2024</p>",
        "<p class=byline><span style='display:none'>By Ana Ruiz | May 1, 2024</span></p>",
        "<div hidden><a rel=author href=/a>Ana Ruiz</a><time datetime=2024-05-01>May 1</time></div>",
    ],
)
def test_hidden_text_gives_no_date_or_author(markup):
    found = metadata_of(markup)
    assert (found["published"], found["author"]) == (None, None)


@pytest.mark.parametrize(
    ("published", "modified", "expected"),
    [
        ("2025-06-01T10:00Z", "2025-07-01T10:00Z", "2025-06-01T10:00Z"),
        ("2025-06-01T10:00Z", "2025-06-01T10:00Z", "2024-05-01"),
        ("2024-05-02T01:00Z", "2024-05-02T01:00Z", "2024-05-02T01:00Z"),
        ("0001-01-01T00:00Z", "", "2024-05-01"),
        ("1970-01-01T00:00Z", "", "2024-05-01"),
        ("2024-13-45", "", "2024-05-01"),
    ],
)
def test_a_declared_date_wins_unless_it_is_a_placeholder_or_the_time_of_a_build(
    published, modified, expected
):
    head = f'<meta name=datePublished content="{published}"><meta name=dateModified content="{modified}">'
    assert metadata_of("<p>May 1, 2024</p>", head=head)["published"] == expected


def test_the_address_is_the_last_source():
    head = "<link rel=canonical href=/2023/02/01/kettle>"
    assert metadata_of("<p>May 1, 2024</p>", head=head)["published"] == "2024-05-01"
    assert metadata_of("", head=head)["published"] == "2023-02-01"
    assert read(head + PROSE).metadata["published"] == "2023-02-01"
