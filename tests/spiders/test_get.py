import json
import ssl
from pathlib import Path

import pytest
import trustme

from aget.errors import AgetError
from support.site import Reply, Site, page, redirect
from support.spiders import get, in_reactor


@in_reactor
async def test_links_resolve_against_the_final_url(site):
    site["/old"] = redirect("/new/page")
    site["/new/page"] = '<p>See <a href="next">the next page</a>.'
    data = await get(site("/old"))
    assert (data["url"], data["final_url"]) == (site("/old"), site("/new/page"))
    assert data["content"] == f"See [the next page]({site('/new/next')})."
    assert site.seen[1].headers["User-Agent"].startswith("aget/")
    assert "Referer" not in site.seen[1].headers


@in_reactor
async def test_a_run_folder_holds_private_copies_of_the_result(site, home):
    site["/"] = page("Home")
    data = await get(site(), max_chars=6, capture_trace=True)
    folder = home / "runs" / data["run_id"]
    assert (folder / "content.md").read_text() == data.pop("content") + "\n" == "# Home\n"
    assert json.loads((folder / "metadata.json").read_text()).items() >= data.items()
    assert data["limits"]["truncated_by"] == "max_chars"
    assert "Home" not in Path(data["artifacts"]["debug"]["trace"]["path"]).read_text()
    assert {path.stat().st_mode & 0o777 for path in [home, *home.rglob("*")]} == {0o600, 0o700}


@pytest.mark.parametrize(
    "reply",
    [
        Reply("<p>日本語のページ".encode("shift_jis"), type="text/html; charset=Shift_JIS"),
        Reply('<meta charset="euc-jp"><p>日本語のページ'.encode("euc-jp"), type="text/html"),
        Reply("<p>日本語のページ".encode("utf-16"), type="text/html; charset=iso-8859-1"),
        Reply(
            '<?xml version="1.0" encoding="euc-jp"?><p>日本語のページ</p>'.encode("euc-jp"), type="text/html"
        ),
        Reply("日本語のページ", type="text/plain"),
    ],
)
@in_reactor
async def test_encodings(site, reply):
    site["/"] = reply
    assert (await get(site()))["content"] == "日本語のページ"


@pytest.mark.parametrize("media_type", ["text/plain", "text/markdown", "application/json", "application/xml"])
@in_reactor
async def test_other_text_comes_through_intact(site, media_type):
    site["/"] = Reply(body := "<a>  *b*\r\n\t_c_ &amp;</a>\n", type=media_type)
    assert (await get(site()))["content"] == body


@in_reactor
async def test_raw_and_file_input(tmp_path):
    assert (await get("raw://<p>100%25 #1?</p>"))["content"] == "100%25 #1?"
    (tmp_path / "a b.html").write_text("<p>On disk")
    data = await get(f"file://{tmp_path}/a b.html")
    assert (data["content"], data["final_url"]) == ("On disk", f"file://{tmp_path}/a b.html")
    assert data["cache"]["status"] == "ineligible"


@in_reactor
async def test_a_meta_refresh_is_followed_unless_it_reloads_the_page(site):
    site["/a"] = '<meta http-equiv="refresh" content="0; url=/b">'
    site["/b"] = '<meta http-equiv="refresh" content="2; url=/b"><p>Live'
    assert (await get(site("/a")))["content"] == "Live"


@in_reactor
async def test_a_page_that_sets_a_cookie_and_redirects_to_itself(site):
    site["/"] = lambda request: (
        "<p>In" if request.headers["Cookie"] else redirect("/", **{"Set-Cookie": "a=1"})
    )
    assert (await get(site()))["content"] == "In"


@in_reactor
async def test_tls_is_verified(tmp_path, monkeypatch):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    with Site(tls=context) as named, Site("127.0.0.2", tls=context) as misnamed:
        named["/"] = misnamed["/"] = "<p>Secure"
        with pytest.raises(AgetError, match="certificate"):
            await get(named())
        monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))
        assert (await get(named()))["content"] == "Secure"
        with pytest.raises(AgetError, match="certificate"):
            await get(misnamed())


@in_reactor
async def test_proxy_variables_hold_on_each_hop(site, other_site, monkeypatch):
    monkeypatch.setenv("http_proxy", f"http://me:p%40ss@127.0.0.1:{site.port}")
    monkeypatch.setenv("no_proxy", other_site.host)
    site["http://127.0.0.3/a"] = redirect(other_site("/b"))
    other_site["/b"] = "<p>Direct"
    assert (await get("http://127.0.0.3/a"))["content"] == "Direct"
    assert site.seen[0].headers["Proxy-Authorization"] == "Basic bWU6cEBzcw=="
    assert "Proxy-Authorization" not in other_site.seen[0].headers
