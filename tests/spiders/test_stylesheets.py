from aget.engine.download import stylesheets
from support.site import Reply
from support.spiders import batch, content, crawl, get, in_reactor

BODY = "<h1>Mug</h1><p>In stock.</p><p class=gone>Sold out.</p>"
HIDING = ".gone{display:none}"


def css(text, **given):
    return Reply(text, type="text/css", **given)


def linking(*hrefs):
    return "".join(f"<link rel=stylesheet href='{href}'>" for href in hrefs) + BODY


@in_reactor
async def test_a_sheet_and_its_imports_are_fetched_once_a_run(site):
    unused = "<!-- <link rel=stylesheet href=/old.css> --><link rel=stylesheet media=print href=/print.css>"
    site["/a"] = site["/b"] = f"<base href=/x/>{unused}{linking('moved.css')}"
    site["/x/moved.css"] = Reply(status=302, headers={"Location": "/y/main.css"})
    site["/y/main.css"] = css('/* @import "no.css"; */ @import url(inner.css); @import "paper.css" print;')
    site["/y/inner.css"], site["/y/paper.css"] = css(f"@import 'inner.css';{HIDING}"), css("p{display:none}")
    for item in await batch(site("/a"), site("/b")):
        assert content(item) == "# Mug\n\nIn stock.\n"
    assert sorted(site.paths) == ["/a", "/b", "/x/moved.css", "/y/inner.css", "/y/main.css", "/y/paper.css"]


@in_reactor
async def test_a_sheet_that_fails_costs_only_itself(site, tmp_path, monkeypatch):
    monkeypatch.setattr(stylesheets, "MAX_SECONDS", 10)
    everything = "p{display:none}"
    (local := tmp_path / "local.css").write_text(everything)
    site["/"] = linking("/missing", "/busy", "/page", "/huge", "/slow", local.as_uri(), "http://[", "/good")
    site["/busy"], site["/page"] = css(everything, status=503), Reply(everything)
    site["/huge"], site["/good"] = css(everything + " " * stylesheets.MAX_SHEET_BYTES), css(HIDING)
    site["/slow"] = lambda request: site.stall(request) or css(everything)
    [item] = await batch(site())
    assert content(item) == "# Mug\n\nIn stock.\n"
    assert "warnings" not in item


@in_reactor
async def test_a_crawl_keeps_its_rules_for_sheets(site):
    site["/robots.txt"] = Reply("User-agent: *\nDisallow: /closed", type="text/plain")
    site["/"] = linking("/closed/a.css", "/moved.css", "/posts/7?action=delete")
    site["/moved.css"] = Reply(status=302, headers={"Location": "/closed/b.css"})
    await crawl(site())
    assert site.paths == ["/robots.txt", "/", "/moved.css"]


@in_reactor
async def test_a_file_has_its_sheets_read_from_disk(site, tmp_path):
    (tmp_path / "a b.css").write_text(HIDING)
    (page := tmp_path / "page.html").write_text(linking("a%20b.css?v=2", site("/a.css")))
    assert "Sold out" not in (await get(page.as_uri()))["content"]
    assert site.seen == []


def test_stored_pages_keep_the_rules_that_they_need(aget, site):
    site["/"] = (
        linking("/a.css")
        + "<ul class=menu><li><h2 class=more>On hover.</h2></ul><h2 class=gone>Sold out</h2>"
    )
    site["/a.css"] = css(f"{HIDING} .more{{display:none}} .menu:hover .more{{display:block}} .other{{top:0}}")
    for cache in ("off", "auto", "auto"):
        aget("get", site(), "--cache-policy", cache, "--full-page")
        said = aget("extract", "--artifact", "last", "--field", "headings").stdout
        assert "On hover" in said
        assert "Sold out" not in said
    assert site.paths.count("/a.css") <= 2


@in_reactor
async def test_a_sheet_gets_a_header_only_at_the_origin_of_the_page(site, other_site):
    site["/"] = linking("/moved.css")
    site["/moved.css"] = Reply(status=302, headers={"Location": other_site("/a.css")})
    other_site["/a.css"] = css(HIDING)
    [item] = await batch(site(), header=["X-Team: one"])
    assert "Sold out" not in content(item)
    assert [seen.headers["X-Team"] for seen in site.seen + other_site.seen] == ["one", "one", None]
