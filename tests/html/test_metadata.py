import json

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
