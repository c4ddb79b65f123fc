import json
import shutil
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from aget.errors import AgetError
from aget.html import tree
from aget.reading.fields.command import ExtractJob, extract_fields
from aget.reading.fields.tables import tables
from support.sessions import save_session
from support.site import Reply, page

PROSE = "<p>Every plan includes backups, and you can change between the plans at any time without a fee.</p>"
PRICES = f"""<!doctype html><title>Prices</title><script type="application/ld+json">{{"a":"<b>"}}</script>
<nav><h2>Menu</h2><ul><li><a href="/">Home</a><li><a href="/blog">Blog</a></ul></nav>
<main><h1>Prices</h1>{PROSE}<p>Read <a href="terms#fees">the terms</a> before you choose one of the plans below.</p>
<h2>Plans &amp; <code>limits</code></h2>{PROSE}
<table><tr><th>Plan<th>Price<th>Price<tr><td class="plan">A|B<td>1<br>2<td>*3*<tr><td class="plan" data-id="7">Big <b>one</b><td colspan=2>free</table>
<dl><dt>Seat<dt>User<dd>One person who can log in.<dd>Guests are free.<dt>Quota<dd>Bytes: at most ten.</dl>{PROSE}</main>
<footer><a href="/legal">Legal</a></footer>"""
BUILT_IN = ("headings", "links", "tables", "definitions")


def extract(artifact="last", inline=(), **given):
    return extract_fields(
        ExtractJob(artifact=artifact, inline_fields=tuple(map(json.dumps, inline)), **given)
    )


def values(**given):
    return extract(**given).data["records"][0]["values"]


def refusal(**given):
    with pytest.raises(AgetError) as caught:
        extract(**given)
    assert caught.value.retry
    return caught.value.code, caught.value.message


def css(selector, name="it", **more):
    return {"name": name, "type": "selector", "selector": selector, **more}


def expected(site):
    seat = "One person who can log in.\n\nGuests are free."
    return {
        "headings": [{"level": 1, "text": "Prices"}, {"level": 2, "text": "Plans & limits"}],
        "links": [{"text": "the terms", "url": site("/terms#fees")}],
        "tables": [
            {
                "headers": ["Plan", "Price", "Price_2"],
                "rows": [
                    {"Plan": "A|B", "Price": "1\n2", "Price_2": "*3*"},
                    {"Plan": "Big one", "Price": "free", "Price_2": "free"},
                ],
            }
        ],
        "definitions": [
            {"term": "Seat", "definition": seat},
            {"term": "User", "definition": seat},
            {"term": "Quota", "definition": "Bytes: at most ten."},
        ],
    }


@pytest.fixture(autouse=True)
def prices(site):
    site["/prices"] = PRICES


@pytest.mark.parametrize("content_format", ["markdown", "html", "text", "json"])
def test_fields_describe_the_main_content_in_every_format(aget, site, content_format):
    aget("get", site("/prices"), "--content-format", content_format, "--max-chars", 20)
    assert values(field=BUILT_IN, inline=[css("nav h2")]) == expected(site) | {"it": "Menu"}


@pytest.mark.parametrize("content_format", ["markdown", "html"])
def test_a_private_page_needs_consent_and_gives_the_same_fields(aget, site, content_format):
    save_session(site, cookie="secret")
    aget("get", site("/prices"), "--session", "work", "--content-format", content_format)
    assert refusal(field=BUILT_IN)[0] == "requires_user_action"
    result = extract(field=BUILT_IN, allow_private_content=True)
    data, wanted = result.data, expected(site)
    if content_format == "html":
        wanted["tables"][0]["rows"][1]["Price_2"] = ""
        assert "lost any spans" in result.warnings[0]
    assert data["records"][0]["values"] == wanted
    assert data["summary"]["sensitive_sources"] == 1
    assert json.loads(Path(data["artifacts"]["metadata"]).read_text())["sensitive"] is True
    assert {Path(path).stat().st_mode & 0o777 for path in data["artifacts"].values()} == {0o600}
    if content_format == "html":
        assert values(inline=[css("h1")], allow_private_content=True) == {"it": "Prices"}
    else:
        assert refusal(inline=[css("h1")], allow_private_content=True)[0] == "usage_error"


def test_a_selector_field_shows_what_is_struck_inside_it(aget):
    aget.envelope("get", "raw:<style>i{text-decoration:line-through}</style><p>Mugs cost <i>£9</i> £7.</p>")
    assert values(inline=[css("p", "p"), css("i", "i")]) == {"p": "Mugs cost ~~£9~~ £7.", "i": "£9"}


def test_a_private_page_in_plain_text_says_what_it_lacks(aget, site):
    save_session(site, cookie="secret")
    aget("get", site("/prices"), "--session", "work", "--content-format", "text")
    assert "Fetch it as markdown" in extract(field=("tables",), allow_private_content=True).warnings[0]


def test_the_selectors_of_the_run_hold(aget, site):
    aget("get", site("/prices"), "--selector", "nav, footer", "--exclude-selector", "li:first-child")
    assert [link["text"] for link in values(field=("links",))["links"]] == ["Blog", "Legal"]


@pytest.mark.parametrize("content_format", ["markdown", "html"])
def test_a_markdown_body(aget, site, content_format):
    body = "---\ntitle: x\n---\n# Notes\n\n```\n# code\nkey: code\n```\n\nPort: 80\n- **Host**: [a](b_(c))\n\n|x|y|\n|-|-|\n|`a\\|b`||\n"
    site["/n.md"] = Reply(body, type="text/markdown")
    aget("get", site("/n.md"), "--content-format", content_format)
    assert values(field=BUILT_IN) == {
        "headings": [{"level": 1, "text": "Notes"}],
        "links": [{"text": "a", "url": site("/b_(c)")}],
        "tables": [{"headers": ["x", "y"], "rows": [{"x": "a|b", "y": ""}]}],
        "definitions": [{"term": "Port", "definition": "80"}, {"term": "Host", "definition": "a"}],
    }


@pytest.mark.parametrize(
    ("markup", "headers", "rows"),
    [
        ("<tr><td>a<td>b<tr><td>c<td>d", ["column_1", "column_2"], ["ab", "cd"]),
        ("<tr><th><th>x<th>x<th>x_2<th>column_1<tr><td>a<td>b<td>c<td>d<td>e", ["column_1_2", "x", "x_3", "x_2", "column_1"], ["abcde"]),
        ("<tr><th>x<th>y<tr><td>a<td>b<td>c<tr><td>d", ["x", "y", "column_3"], ["abc", ["d", "", ""]]),
        ("<tr><th rowspan=2>n<th colspan=2>s<tr><th>w<th>h<tr><td rowspan=0>a<td>b<td>c<tr><td colspan=2>d", ["n", "s w", "s h"], ["abc", "add"]),
        ("<thead><tr><th rowspan=9>x<th>y</thead><tfoot><tr><td>c<td>d</tfoot><tbody><tr><td>a<td>b</tbody>", ["x", "y"], ["ab", "cd"]),
        ("<tr><th>x<td>a<tr><th>y<td>b", ["column_1", "column_2"], ["xa", "yb"]),
        ("<tr><th>x<tr><td>a<tr><td>b", ["x"], ["a", "b"]),
    ],
)  # fmt: skip
def test_tables_lose_no_cell(markup, headers, rows):
    records = [dict(zip(headers, row, strict=True)) for row in rows]
    assert list(tables(tree.parse(f"<table>{markup}</table>"))) == [{"headers": headers, "rows": records}]


def test_an_icon_alone_in_a_cell_is_its_value(aget):
    row = "<tr><td><img src=face.png alt=Photo>Ann<td><img src=yes.svg alt=True>"
    aget("get", f"raw:<table><tr><th>User<th>Staff{row}</table>")
    assert values(field=("tables",))["tables"][0]["rows"] == [{"User": "Ann", "Staff": "True"}]


def test_spans_cannot_fill_the_memory():
    with pytest.raises(AgetError, match="cells once its spans"):
        list(tables(tree.parse("<table><tr><th>a<th>b" + "<tr><td colspan=1000 rowspan=0>x" * 300)))


def test_the_reply_the_run_and_a_schema_file(aget, site, tmp_path):
    run_id = aget.data("get", site("/prices"))["run_id"]
    fields = [
        css(".plan", "first"),
        css("css:.plan", "all", multiple=True),
        css(".plan", "inner", attribute="html", multiple=True),
        css(".plan", "id", attribute="attr:data-id"),
        css("footer a", "href", attribute="href"),
        css("script", "data"),
        css("video", "none"),
        {"name": "title", "type": "metadata", "path": "page_metadata.title"},
    ]
    schema = tmp_path / "fields.json"
    schema.write_text(json.dumps({"fields": fields}, indent=1), encoding="utf-16", newline="\r\n")
    data = aget.data("extract", "--artifact", run_id, "--schema", schema, "--field", "metadata")
    assert json.loads(Path(data["artifacts"]["json"]).read_text()) == data
    (record,) = data["records"]
    assert record["values"].pop("metadata")["run_id"] == run_id
    assert record["values"] == {
        "first": "A|B",
        "all": ["A|B", "Big one"],
        "inner": ["A|B", "Big <b>one</b>"],
        "id": "7",
        "href": "/legal",
        "data": '{"a":"<b>"}',
        "none": None,
        "title": "Prices",
    }
    assert data["summary"] == {"sources": 1, "fields": 9, "sensitive_sources": 0}
    assert data["source"] == {"kind": "artifact", "artifact": run_id}
    assert (
        record["provenance"][1].items() >= {"field": "first", "kind": "selector", "selector": ".plan"}.items()
    )
    assert data["run_id"].endswith("-extract")


def test_markdown_output_keeps_page_text_as_text(aget, site):
    aget("get", site("/prices"))
    shown = (
        MarkdownIt("commonmark")
        .enable("table")
        .render(aget("extract", "--artifact", "last", "--field", "tables", "--output", "markdown").stdout)
    )
    cells = [tree.text_of(cell) for cell in tree.parse(shown).iter("td")]
    assert cells == ["A|B", "12", "*3*", "Big one", "free", "free"]


def test_json_paths(aget, site):
    site["/api"] = Reply('{"a":[{"b/c":12345678901234567890123}],"$ref":1e999}', type="application/json")
    aget("get", site("/api"))
    big = 12345678901234567890123
    wanted = {
        "/a/0/b~1c": big,
        "a.0.b/c": big,
        "$.a[0].b/c": big,
        "$ref": "1e999",
        "a.1": None,
        "a.x.y": None,
    }
    assert values(inline=[{"name": path, "type": "json", "path": path} for path in wanted]) == wanted


def test_a_moved_manifest_with_a_page_that_a_field_does_not_fit(aget, site, tmp_path):
    site["/a"], site["/b"] = page("A"), Reply("# B", type="text/plain")
    aget("batch", site("/a"), site("/gone"), site("/b"), "--output-dir", tmp_path / "old", code=1)
    moved = shutil.move(tmp_path / "old", tmp_path / "new")
    result = extract(None, [css("h1")], manifest=moved, field=("headings",))
    assert [record["values"] for record in result.data["records"]] == [
        {"headings": [{"level": 1, "text": "A"}], "it": "A"},
        {"headings": [{"level": 1, "text": "B"}], "it": None},
    ]
    assert result.warnings[0].startswith("'it' is null for 1 of 2 pages.")
    code, message = refusal(artifact=None, manifest=moved, inline=[{"name": "j", "type": "json"}])
    assert (code, message[:23]) == ("usage_error", "A json field needs JSON")


def test_signatures_in_a_manual_are_definitions(aget):
    signature = '<dt class="sig sig-object py"><span>str.</span><span>upper</span>()<a class="headerlink" href="#u">¶</a></dt>'
    aget("get", f'raw:<dl class="py method">{signature}<dd><p>Return a copy in upper case.</p></dd></dl>')
    found = values(field=("definitions",))["definitions"]
    assert found == [{"term": "str.upper()", "definition": "Return a copy in upper case."}]


def test_a_users_output_file_is_not_read(aget, tmp_path):
    aget("get", "raw:<h1>A</h1>", "--output", tmp_path / "a.md")
    assert refusal(field=("headings",))[0] == "usage_error"


@pytest.mark.parametrize(
    ("schema", "cause"),
    [
        ('{"fields": [],}', "line 1 column"),
        ('{"fields": [], "fields": [1]}', "'fields' twice"),
        ([], "nothing to extract"),
        ([{"name": "a", "type": "selector"}], "$.fields[0]: 'selector' is a required"),
        ([css("a", mutliple=True)], "'mutliple' was unexpected"),
        ([css("a[")], "field 'it' is not a valid CSS selector"),
        ([css("a"), css("b")], "Two fields are named 'it'"),
        ([css("a", attribute="attr:")], "names no attribute"),
        ([css("table", type="tables")], "a tables field does not use"),
    ],
)
def test_a_bad_schema_names_its_fault_and_makes_no_run(tmp_path, home, schema, cause):
    (tmp_path / "s.json").write_text(schema if isinstance(schema, str) else json.dumps({"fields": schema}))
    code, message = refusal(schema=tmp_path / "s.json")
    assert code == "usage_error"
    assert cause in message
    assert not home.exists()


def test_no_command_here_loads_scrapy_or_playwright(aget, site):
    aget("get", site("/prices"))
    for command in ("extract --artifact last --field tables", "doctor", "setup-skills --dry-run"):
        imports = aget(*command.split(), env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
        loaded = {line.split()[-1].partition(".")[0] for line in imports.splitlines()}
        assert "click" in loaded
        assert not loaded & {"scrapy", "playwright", "twisted"}


def test_a_selector_field_gives_what_is_hidden_only_if_it_matches_nothing_visible(aget):
    cards = "<li>Mug<i hidden>Sold out</i></li><li>Cap <i>Sold out</i></li><li hidden>Planted</li>"
    aget("get", f"raw:<ul>{cards}</ul><b hidden>42</b>")
    stock = css("li", "stock", multiple=True, fields=[css("i")])
    result = extract(inline=[css("li", "names", multiple=True), css("li", "inner", attribute="html"), stock])
    assert result.data["records"][0]["values"] == {
        "names": ["Mug", "Cap Sold out"],
        "inner": "Mug",
        "stock": [{"it": None}, {"it": "Sold out"}],
    }
    assert not result.warnings
    result = extract(inline=[css("b")])
    assert result.data["records"][0]["values"] == {"it": "42"}
    assert "matches nothing visible" in result.warnings[0]
