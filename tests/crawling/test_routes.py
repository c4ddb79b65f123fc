import pytest

from aget.jobs.fetch import MapJob
from aget.outputs.mirror_names import name_for
from support.site import page
from support.spiders import content, in_reactor, run

APP = """<!doctype html><title>App</title><div id="app"></div><script>
const texts = {"": "Welcome", "guide/setup": "Kettles", "faq": "Teapots"};
const name = texts[location.hash.slice(2).split("?")[0]];
app.innerHTML = `<nav><a href="#/">Home</a><a href="#/faq">FAQ</a><a href="#top">Top</a></nav>
<main><h1 id="start">${name}</h1><p>All about ${name}, at some length. See
<a href="#/guide/setup?id=start">the setup</a> and <a href="#/faq">the questions</a>.</p></main>`;
</script>"""


def test_routes_are_pages_for_crawl_resume_mirror_search_and_since(aget, site, tmp_path):
    site["/docs/"] = APP
    folder, mirror = tmp_path / "run", tmp_path / "mirror"
    aget("crawl", site("/docs/"), "--limit", 2, "--output-dir", folder)
    items = aget.data("crawl", "--resume", folder, "--limit", 9, "--mirror", mirror)["items"]
    assert [item["url"] for item in items] == [site(f"/docs/{end}") for end in ("", "#/faq", "#/guide/setup")]
    assert [content(item).split()[1] for item in items] == ["Welcome", "Teapots", "Kettles"]
    (index,) = mirror.glob("*/docs/index.md")
    assert "[the setup](guide/setup.md#start) and [the questions](faq.md)" in index.read_text()
    (match,) = aget.data("search", "--manifest", folder, "--query", "kettles")["matches"]
    assert match["url"] == site("/docs/#/guide/setup")
    site["/docs/"] = APP.replace("Teapots", "Cups")
    again = aget.data("crawl", site("/docs/"), "--limit", 9, "--since", folder)["items"]
    assert [item["change"] for item in again] == ["unchanged", "changed", "unchanged"]


@in_reactor
async def test_map_lists_routes_and_records_but_no_anchors(site):
    site["/"] = page("Home", "#/a#part", "#/a", "#!/b c", "#top", "#a/b", "#/item?id=1", "#/item?id=2", "x#y")
    links = (await run(MapJob, url=site())).data["links"]
    ends = ["#!/b%20c", "#/a", "#/item?id=1", "#/item?id=2", "x"]
    assert [link["url"] for link in links] == [site(f"/{end}") for end in ends]


@pytest.mark.parametrize(
    ("end", "name"),
    [
        ("#/", "index"),
        ("app.html#!/a/", "app/a/index"),
        ("index.html#/a?p=2", "a_p=2"),
        ("#/../../a", "_/_/a"),
    ],
)
def test_a_routes_file(end, name):
    assert name_for(f"http://h/{end}") == f"h/{name}.md"


@in_reactor
async def test_a_sitemap_can_list_routes(site):
    site["/"] = page("Home")
    entries = "".join(f"<url><loc>{site(end)}</loc></url>" for end in ("/#!/a", "/b#part"))
    site["/sitemap.xml"] = f'<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</urlset>'
    links = (await run(MapJob, url=site(), sitemap=True)).data["links"]
    assert [link["url"] for link in links] == [site("/#!/a"), site("/b")]


def test_a_route_is_rendered_though_the_first_page_is_in_the_markup(aget, site):
    script = '<script>if (location.hash) document.querySelector("h1").textContent = "Kettles"</script>'
    site["/"] = (
        page("Home", "#/a").replace("</main>", "<p>Words of the first page.</p>" * 30 + "</main>") + script
    )
    _, routed = aget.data("crawl", site(), "--limit", 5)["items"]
    assert content(routed).startswith("# Kettles")
    first, routed = aget.data("crawl", site(), "--limit", 5, "--render", "never")["items"]
    assert "warnings" not in first
    assert "#/ route" in routed["warnings"][0]
