import gzip
import json
import zlib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from aget import urls
from aget.jobs.content import ContentOptions
from aget.jobs.declaration import options_of
from aget.outputs import mirror_names
from support import pdf
from support.site import Reply, page
from support.spiders import batch, content, crawl, get, in_reactor


def tagged(body, **more):
    etag = f'"{zlib.crc32(body.encode())}"'
    return lambda request: (
        Reply(status=304)
        if request.headers["If-None-Match"] == etag
        else Reply(body, headers={"ETag": etag}, **more)
    )


def changes(data):
    return {urls.path(row["url"]): row.get("change") for row in [*data["items"], *data["unreached"]]}


@in_reactor
async def test_each_page_is_marked_and_only_what_has_left_is_gone(site, tmp_path):
    stays = ["/same", "/edited", "/deleted", "/broken", "/notes.txt"]
    site["/"] = tagged(page("Home", *stays, "/unlinked"))
    site["/same"], site["/broken"] = tagged(page("Same", "/below-same")), page("Broken", "/below-broken")
    site["/notes.txt"], site["*"] = tagged("Plain <b>notes", type="text/plain"), page("Old")
    options = {
        "output_dir": tmp_path / "run",
        "since": tmp_path / "run/manifest.json",
        "mirror": tmp_path / "mirror",
    }
    assert set(changes(await crawl(site(), **options)).values()) == {"new"}
    site["/"], site["/edited"] = tagged(page("Home", *stays, "/added")), page("Fresh")
    site["/deleted"], site["/broken"] = Reply(status=404), Reply(status=500)
    site.seen.clear()
    data = await crawl(site(), **options)
    assert changes(data) == {
        **dict.fromkeys(["/", "/same", "/below-same", "/notes.txt"], "unchanged"),
        "/edited": "changed",
        "/added": "new",
        "/deleted": "gone",
        "/unlinked": "gone",
        **dict.fromkeys(["/broken", "/below-broken"], "unchecked"),
    }
    assert {r.path for r in site.seen if r.headers["If-None-Match"]} == {"/", "/same", "/notes.txt"}
    assert (content(data["items"][1])[:6], content(data["items"][5])) == ("# Same", "Plain <b>notes\n")
    assert "-# Old\n+# Fresh" in Path(data["artifacts"]["changes"]).read_text()
    kept = {"index", "same", "below-same", "notes.txt", "edited", "added", "broken", "below-broken"}
    assert {path.stem for path in (tmp_path / "mirror").rglob("*.md")} == kept
    assert not (tmp_path / "run/.aget-previous").exists()


@in_reactor
async def test_a_maintenance_notice_does_not_empty_the_mirror(site, tmp_path):
    paths = ["/a", "/b", "/c", "/d"]
    options = {"output_dir": tmp_path / "run", "since": tmp_path / "run", "mirror": tmp_path / "mirror"}
    site["/"], site["*"] = page("Home", *paths), page("Page")
    await crawl(site(), **options)
    for start, expected in (
        (page("Back soon"), "unchecked"),
        (page("Back soon"), "unchecked"),
        (page("Home", *paths), "unchanged"),
    ):
        site["/"] = start
        found = changes(await crawl(site(), **options))
        assert {found[path] for path in paths} == {expected}
        assert len(list((tmp_path / "mirror").rglob("*.md"))) == 5


@in_reactor
async def test_pages_past_the_limit_or_the_depth_are_not_gone(site, tmp_path):
    site["/"], site["/a"], site["/b"], site["*"] = (
        page("Home", "/a"),
        page("A", "/b"),
        page("B", "/c"),
        page("C"),
    )
    await crawl(site(), output_dir=tmp_path, max_depth=3)
    for bound in ({"limit": 2, "max_depth": 3}, {"max_depth": 1}):
        assert changes(await crawl(site(), since=tmp_path, **bound)) == {
            "/": "unchanged",
            "/a": "unchanged",
            "/b": "unchecked",
            "/c": "unchecked",
        }


@in_reactor
async def test_a_mirror_links_its_pages_and_spares_other_files(site, tmp_path):
    root = tmp_path / f"127.0.0.1_{site.port}"
    (root / "docs").mkdir(parents=True)
    (root / "docs/mine.md").write_text("Mine")
    site["/docs/"], site["*"] = page("Home", "sub/a.html", "A", "a", "mine", "a?x=1"), page("Other")
    site["/docs/sub/a.html"] = (
        f"<main><h1>Sub</h1><p>Go <a href='../#top'>up</a>, or <a href='/out'>out</a>, not <code>[x]({site('/docs/a')})</code>.</p>"
        f"<pre>[y]({site('/docs/a')})</pre></main>"
    )
    data = await crawl(site("/docs/"), mirror=tmp_path)
    paths = [Path(item["artifacts"]["mirror"]) for item in data["items"]]
    assert len({str(path).lower() for path in paths}) == 6
    assert (root / "docs/mine.md").read_text() == "Mine"
    assert (root / "docs/sub/a.md").read_text() == (
        f"# Sub\n\nGo [up](../index.md#top), or [out]({site('/out')}), not `[x]({site('/docs/a')})`.\n\n```\n[y]({site('/docs/a')})\n```\n"
    )
    assert [
        Path(item["artifacts"]["mirror"]) for item in (await crawl(site("/docs/"), mirror=tmp_path))["items"]
    ] == paths


@given(st.lists(st.text() | st.sampled_from(["%2e%2e", "%2F", "CON", "a.md", "%00", "é" * 300, "?", "-rf"])))
def test_any_url_gets_a_safe_name(segments):
    *folders, name = mirror_names.name_for(
        urls.resolve("https://h.example/", "./" + "/".join(segments)) or "raw:"
    ).split("/")
    assert name.endswith(".md")
    assert not any(folder.lower().endswith(".md") for folder in folders)
    for part in [*folders, name]:
        assert part[0] not in ".-" and len(part.encode()) < 120 and part.upper() != "CON"
        assert not set(part) & set('\\:*?"<>|\0 ')


def nightly(tmp_path):
    return {"output_dir": tmp_path / "run", "since": tmp_path / "run", "mirror": tmp_path / "mirror"}


@in_reactor
async def test_failed_nights_lose_no_history(site, tmp_path):
    site["/"], site["*"] = page("Home", "/same", "/edited", "/unlinked"), page("Old")
    await crawl(site(), **nightly(tmp_path))
    site["/"] = Reply(status=500)
    for _ in range(2):
        assert (await crawl(site(), **nightly(tmp_path)))["summary"]["changes"]["unchecked"] == 4
    site["/"], site["/edited"] = page("Home", "/same", "/edited"), page("Fresh")
    expected = {"/": "unchanged", "/same": "unchanged", "/edited": "changed", "/unlinked": "gone"}
    assert changes(await crawl(site(), since=tmp_path / "run")) == expected
    assert changes(await crawl(site(), **nightly(tmp_path))) == expected
    assert {path.stem for path in (tmp_path / "mirror").rglob("*.md")} == {"index", "same", "edited"}
    assert not (tmp_path / "run/.aget-unchecked").exists()


def test_a_retry_after_the_night_still_compares(aget, site, tmp_path):
    site["/"], site["*"] = page("Home", "/a", "/unlinked"), page("Old")
    command = ["crawl", site(), "--limit", 9, "--output-dir", tmp_path / "run", "--since", tmp_path / "run"]
    aget(*command)
    site["/"], site["/a"] = page("Home", "/a"), Reply(status=500)
    aget(*command, code=1)
    site["/a"] = page("Fresh")
    data = aget.data("crawl", "--resume", tmp_path / "run", "--retry-failed")
    assert changes(data) == {"/": "unchanged", "/a": "changed", "/unlinked": "gone"}


@in_reactor
async def test_a_kill_while_the_earlier_run_moves_aside_does_no_harm(site, tmp_path):
    site["/"], site["*"] = page("Home", "/a"), page("Old")
    await crawl(site(), **nightly(tmp_path))
    (tmp_path / "run/.aget-previous/items").mkdir(parents=True)
    (tmp_path / "run/items/000000").rename(tmp_path / "run/.aget-previous/items/000000")
    assert changes(await crawl(site(), **nightly(tmp_path))) == {"/": "unchanged", "/a": "unchanged"}


@in_reactor
async def test_a_sitemap_that_is_not_whole_makes_no_page_gone(site, tmp_path):
    whole = f"<urlset><url><loc>{site('/a')}</loc></url><url><loc>{site('/b')}</loc></url></urlset>"
    site["/robots.txt"] = Reply("Sitemap: http://[\rSitemap: /map.xml # Ours", type="text/plain")
    site["/map.xml"], site["*"] = whole, page("Any")
    await crawl(site(), sitemap=True, **nightly(tmp_path))
    cut = whole[: whole.rindex("<url>")]
    for broken in (cut, Reply(gzip.compress(whole.encode())[:20]), page("Back soon")):
        site["/map.xml"] = broken
        data = await crawl(site(), sitemap=True, **nightly(tmp_path))
        assert (data["summary"]["sitemap"], changes(data)["/b"]) == ("incomplete", "unchecked")
    site["/map.xml"] = cut + "</urlset>"
    assert changes(await crawl(site(), sitemap=True, **nightly(tmp_path)))["/b"] == "gone"


@in_reactor
async def test_a_page_that_was_skipped_is_unchecked(site, tmp_path):
    site["*"] = page("Any")
    await batch(site("/a"), site("/b"), output_dir=tmp_path)
    manifest = tmp_path / "manifest.json"
    manifest.write_text(manifest.read_text().replace('"depth":0', '"source_url":5'))
    site["/a"] = Reply(status=500)
    for addresses in ([site("/a")], [site("/a"), site("/b")]):
        items = await batch(*addresses, since=tmp_path, fail_fast=True, concurrency=1)
        assert {item["change"] for item in items} == {"unchecked"}


def test_an_unchanged_page_is_reused_whole_unless_its_copy_or_the_options_changed(aget, site, tmp_path):
    def tagged(body):
        return lambda request: (
            Reply(status=304) if request.headers["If-None-Match"] else Reply(body, headers={"ETag": '"1"'})
        )

    site["/"], site["/a"] = tagged(page("Home", "/a", "/b")), tagged(page("First"))
    site["/b"] = tagged(page("Second"))
    out = tmp_path / "out"
    again = ["crawl", site(), "--limit", 5, "--output-dir", out, "--since", out]
    aget(*again)
    before = {path: path.read_bytes() for path in out.glob("items/*/*") if path.name != "metadata.json"}
    inode = (out / "items/000002/record.jsonl").stat().st_ino
    (out / "items/000001/content.md").write_text("An edit of my own.\n")
    assert [row["change"] for row in aget.data(*again, "--concurrency", 1)["items"]] == ["unchanged"] * 3
    assert (out / "edited/items/000001/content.md").read_text() == "An edit of my own.\n"
    assert {path: path.read_bytes() for path in before} == before
    assert (out / "items/000002/record.jsonl").stat().st_ino == inode
    aget(*again, "--selector", "h1", "--any-path")
    assert (out / "items/000000/content.md").read_text() == "# Home\n"


# A value for each option that has no choices. A new one must be added here.
OTHER_VALUES = {
    "selector": "h1",
    "exclude_selector": "h1",
    "wait_for_selector": "h1",
    "pages": "2",
    "ocr_language": "deu",
    "markdown_converter": "markdownify.MarkdownConverter",
    "backend_option": ["aget.user_agent=other"],
}


@in_reactor
async def test_no_page_is_reused_under_another_content_option(site, tmp_path):
    site["/"] = tagged(page("Home"))
    await batch(site(), output_dir=tmp_path)
    others = {"header": ["Accept-Language: de"], "render": "never"} | {
        name: option.kind is bool or (option.choices[-1] if option.choices else OTHER_VALUES[name])
        for name, option in options_of(ContentOptions).items()
    }
    for name, value in {**others, "max_chars": 5, "timeout": 77, "cache_policy": "off"}.items():
        site.seen.clear()
        (item,) = await batch(site(), since=tmp_path, **{name: value})
        assert (item["status"], bool(site.seen[0].headers["If-None-Match"])) == ("ok", name not in others), (
            name
        )
        stored = json.loads(Path(item["artifacts"]["metadata"]).read_text())["output_options"]
        assert stored.get(name, value) == value


@in_reactor
async def test_other_pages_of_a_pdf_are_read(site, tmp_path):
    body = pdf.build(pdf.text(72, 700, "First page"), pdf.text(72, 700, "Second page"))
    site["/"] = lambda request: (
        Reply(status=304)
        if request.headers["If-None-Match"]
        else Reply(body, type="application/pdf", headers={"ETag": '"1"'})
    )
    await batch(site(), pages="1", output_dir=tmp_path)
    (item,) = await batch(site(), pages="2", since=tmp_path)
    assert (item["change"], "Second" in content(item), "First" in content(item)) == ("changed", True, False)


@pytest.mark.parametrize(
    ("name", "media_type"),
    [("content.md", "text/plain"), ("source.html", "text/html"), ("omitted.json", "text/html")],
)
@in_reactor
async def test_an_edit_passes_neither_for_the_sites_text_nor_for_its_change(site, tmp_path, name, media_type):
    site["/"] = tagged(page("Home", "/Home"), type=media_type)
    (first,) = await batch(site(), output_dir=tmp_path)
    text, edited = content(first), tmp_path / "items/000000" / name
    edited.write_text(edited.read_text().replace("Home", "Mine"))
    (item,) = await batch(site(), since=tmp_path)
    assert (item["change"], content(item)) == ("unchanged", text)
    assert "Mine" not in Path(item["artifacts"]["metadata"]).with_name(name).read_text()
    site["/"] = tagged(page("Mine", "/Mine"), type=media_type)
    (item,) = await batch(site(), since=tmp_path)
    diff = Path(item["artifacts"]["diff"]).read_text()
    assert (item["change"], "has been edited" in diff) == ("changed", name == "content.md")


@in_reactor
async def test_an_earlier_runs_page_never_enters_the_cache(site, tmp_path):
    first = Reply(page("Home"), headers={"ETag": '"1"', "Cache-Control": "private"})
    site["/"] = lambda request: Reply(status=304) if request.headers["If-None-Match"] else first
    await batch(site(), output_dir=tmp_path)
    assert (await batch(site(), since=tmp_path))[0]["cache"]["revalidated"]
    assert (await get(site()))["cache"]["status"] == "miss"


@in_reactor
async def test_an_unfinished_run_says_how_to_finish_it(aget, site, tmp_path):
    site["/"] = page("Home")
    await crawl(site(), output_dir=tmp_path)
    (tmp_path / "manifest.json").unlink()
    assert "crawl --resume" in aget.error("search", "--manifest", tmp_path, "--query", "home")["retry"]
