import json
import re
import shlex

import pytest

from aget.documents.data import recognise
from aget.documents.data.json_values import dump, records
from aget.jobs import values
from aget.jobs.display import DEFAULT_DISPLAY
from aget.jobs.fetch import MapJob
from aget.jobs.query import Reading
from aget.reading.formatting import view_of
from aget.reading.selection import FullPage
from support.sessions import save_session
from support.site import Reply
from support.spiders import in_reactor, run

BYTES = "application/octet-stream"
BERTHS = {"total": 90, "items": [{"title": f"Berth {n}", "note": f"Read {n * 37} units"} for n in range(90)]}
ROWS = "name,town,tonnes\n" + "".join(f'Ship {n},"Hull, East",{n * 7}\n' for n in range(300))
FEED = (
    "<rss><channel><title>Port news</title>"
    "<item><title>Tides &mdash; May</title><link>/2024/tides?a=1&b=2</link>"
    "<description><![CDATA[<h1>Spring</h1><p>High <b>water</b>.</p>]]></description></item>"
    "<item><title>Cranes</title><link>/2024/cranes</link><description>Two gantries.</description></item>"
    "</channel></rss>"
)


def test_json_is_intact_and_is_read_by_shape_record_and_pointer(aget, site):
    site["/"] = Reply(body := json.dumps(BERTHS, indent=1), type=BYTES)
    assert aget.data("get", site())["content"] == body
    assert json.loads(aget("read", "last", "--brief").stdout) == BERTHS
    assert "- /items: array, 90 items (" in aget("read", "last", "--outline").stdout
    record = '{"title":"Berth 37","note":"Read 1369 units"}'
    assert aget("read", "last", "--query", "1369").stdout == f"/items/37: {record}\n"
    assert aget("read", "last", "--section", "/items/37").stdout == f"{record}\n"
    assert "nothing at '/items/90'" in aget.error("read", "last", "--section", "/items/90")["message"]


@pytest.mark.parametrize(
    ("text", "query", "count"), [(json.dumps(BERTHS), "berth", 90), (ROWS, "ship", 300)], ids=["json", "csv"]
)
def test_reading_on_gives_every_match_once(text, query, count):
    page = FullPage("run", "https://a.test/", text, "markdown", {}, False, content_type=BYTES)
    options, found = {"query": query, "max_tokens": 500}, []
    while "query" in options:
        view = view_of(page, page.url, values.build(Reading, options), DEFAULT_DISPLAY)
        found += re.findall(r"(?:Berth|Ship) (\d+)", view.text)
        options = view.step.given_options()
    assert sorted(map(int, found)) == list(range(count))


def test_a_heading_over_several_columns_joins_their_names():
    data = recognise(",2023,,2024,\nport,in,out,in,out\nHull,1,2,3,4", "text/csv", "")
    assert (data.headers, len(data.rows)) == (["port", "2023 in", "2023 out", "2024 in", "2024 out"], 1)
    assert recognise("port,note,\nHull,deep,x\nYork,dry,y", "text/csv", "").headers == ["port", "note", ""]


def test_json_lines_keep_their_digits_and_odd_keys():
    lines = '{"a/b":1.10,"n":123456789012345678901234567890}\n{"s":"\\ud83d"}'
    data = recognise(lines, None, "")
    assert [(r.pointer, r.text) for r in records(data.value)] == [
        (f"/{n}", line) for n, line in enumerate(lines.split())
    ]
    assert dump(data.value[0]["a/b"]) == "1.10"
    assert recognise("[" * 500 + "]" * 500, "application/json", "") is None


def test_csv_is_read_and_extracted_as_rows(aget, site):
    site["/"] = Reply(ROWS, type=BYTES)
    found = aget("get", site(), "--query", "1743").stdout.splitlines()
    assert found[::2] == ["| Row | name | town | tonnes |", "| 250 | Ship 249 | Hull, East | 1743 |"]
    assert len(aget("read", "last", "--section", "rows-3-5").stdout.splitlines()) == 5
    (table,) = aget.data("extract", "--artifact", "last", "--field", "tables")["records"][0]["values"][
        "tables"
    ]
    assert table["rows"][299] == {"name": "Ship 299", "town": "Hull, East", "tonnes": "2093"}


@pytest.mark.parametrize(
    "text", ["a;b;c\n1,5;x;y\n", "Report\n\na;b;c\n1,5;x;y", 'sep=,\r\na,b,c,\r\n"1,5",x,y,\r\n,,,\r\n']
)
def test_csv_as_spreadsheets_save_it(text):
    data = recognise(text, "text/csv", "")
    assert (data.headers, data.rows) == (["a", "b", "c"], [["1,5", "x", "y"]])


@pytest.mark.parametrize("end", ["\n", "\r"])
@pytest.mark.parametrize(
    "title", ["Generated on,2024-03-01,", "Account,Savings", "Report,,1 March 2024", "By:,Ann,\nUnit,kg,\n,,"]
)
def test_a_title_of_several_cells_is_no_header(title, end):
    data = recognise(f"{title}\nRegion,Q1,Q2\nNorth,1,2\nSouth,3,4\n".replace("\n", end), "text/csv", "")
    assert (data.headers, data.rows) == (["Region", "Q1", "Q2"], [["North", "1", "2"], ["South", "3", "4"]])


@pytest.mark.parametrize("delimiter", "\t,;")
@pytest.mark.parametrize("titles", [['"Weird Al', "Up"], ['"Weird Al', 'Single 12"'], ['"Heroes" live', '"']])
def test_a_lone_quote_stays_in_its_cell(delimiter, titles):
    rows = [["id", "title", "year"], *(["1", title, "1999"] for title in titles)]
    text = "\n".join(map(delimiter.join, [*rows, ["2", '"two\nlines"', "2000"]]))
    assert recognise(text, "text/csv", "").rows == [*rows[1:], ["2", "two\nlines", "2000"]]


@pytest.mark.parametrize("text", ["Well, yes\nNo, never\nOh, dear\n", "a();\nb();\nc();\n", "[x](y)", "<a/>"])
def test_other_text_is_not_data(text):
    assert recognise(text, "text/plain", "") is None


def test_a_notebook_shows_cells_and_outputs_without_pictures():
    outputs = [{"traceback": ["\x1b[31mKeyError\x1b[0m"]}, {"data": {"image/png": "iVBOR"}}]
    cells = [{"cell_type": "markdown", "source": ["# T\n", "```"]}, {"source": "x", "outputs": outputs}]
    assert recognise(json.dumps({"nbformat": 4, "cells": cells}), BYTES, "").markdown() == (
        "# T\n```\n```\n\n###### Cell 2\n\n```\nx\n```\n\nOutput:\n\n```\nKeyError\n```\n\n"
        "Output:\n\n(Not shown: image/png)"
    )


def test_a_search_of_a_batch_leads_to_the_entry_or_record(aget, site, tmp_path):
    site["/feed"], site["/api"] = Reply(FEED, type="text/xml"), Reply(json.dumps(BERTHS), type=BYTES)
    aget("batch", site("/feed"), site("/api"), "--output-dir", tmp_path / "out")
    for query, expected in (("gantries", f"## [Cranes]({site('/2024/cranes')})"), ("1369", '"Berth 37"')):
        match = aget.data("search", "--manifest", tmp_path / "out", "--query", query)["matches"][0]
        assert expected in aget(*match["next_command"][1:]).stdout


def test_a_feed_serves_as_a_sitemap(aget, site):
    site["/"], site["/feed"] = "<h1>Port</h1>", Reply(FEED, type="text/xml")
    site["/robots.txt"] = Reply(f"Sitemap: {site('/feed')}", type="text/plain")
    links = aget.data("map", site(), "--sitemap")["links"]
    assert [(link["url"], link["text"]) for link in links] == [
        (site("/2024/cranes"), "Cranes"),
        (site("/2024/tides?a=1&b=2"), "Tides — May"),
    ]


def test_paging_headers_reach_the_reply_also_from_the_cache(aget, site):
    link = '</?p=9>; title="a, b"; rel=last, </?p=2,3>; rel="next"'
    site["/"] = Reply("[1]", type="application/json", headers={"Link": link})
    assert shlex.join(["aget", "get", site("/?p=2,3")]) in aget("get", site()).stderr
    data = aget.data("get", site())
    assert (data["cache"]["status"], data["page_metadata"]["last_url"]) == ("hit", site("/?p=9"))
    assert aget.data("get", site(), "--brief")["next_url"] == site("/?p=2,3")


def test_map_lists_the_entries_of_a_feed_wherever_they_lie(aget, site, other_site):
    site["/news/feed"] = Reply(FEED.replace("/2024/cranes", other_site("/cranes")), type=BYTES)
    expected = [(site("/2024/tides?a=1&b=2"), "Tides — May"), (other_site("/cranes"), "Cranes")]
    run_id = aget.data("get", site("/news/feed"))["run_id"]
    for source in ([site("/news/feed")], [site("/news/feed"), "--fresh"], ["--artifact", run_id]):
        assert [(link["url"], link["text"]) for link in aget.data("map", *source)["links"]] == expected


@pytest.mark.parametrize("is_elsewhere", [True, False])
@in_reactor
async def test_the_usual_sitemap_is_tried_when_the_named_one_is_refused(site, other_site, is_elsewhere):
    site["/"], site["/named.xml"] = "<h1>Port</h1>", Reply("No", 403)
    site["/robots.txt"] = Reply(f"Sitemap: {(other_site if is_elsewhere else site)('/named.xml')}")
    site["/sitemap.xml"] = Reply(f"<urlset><url><loc>{site('/a')}</loc></url></urlset>", type="text/xml")
    result = await run(MapJob, url=site(), sitemap=True)
    assert [link["url"] for link in result.data["links"]] == [site("/a")]
    assert ("named.xml was not read" in result.warnings[0], other_site.paths) == (True, [])


def test_the_next_page_gets_the_session_only_on_its_own_origin(aget, site, other_site):
    save_session(site, cookie="secret")
    for target, flags in ((site("/2"), " --session work"), (other_site("/2"), "")):
        site["/"] = Reply("[1]", type=BYTES, headers={"Link": f"<{target}>; rel=next"})
        assert f"Next page: aget get {target}{flags}\n" in aget("get", site(), "--session", "work").stderr
