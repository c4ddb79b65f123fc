"""Office files through the commands, the API and the MCP server."""

import gzip

import aget as api
from support.mcp_client import drive
from support.office import pptx, xlsx
from support.sessions import save_session
from support.site import Reply

STOCK = xlsx(Birds=[["Bird", "Count"], ["Dunlin", (1200, 3)]], Notes=[["Counted at dusk"]])


def test_a_workbook_behind_a_login_is_searched_and_gives_its_tables(aget, site, tmp_path):
    def guarded(request):
        if "sid=open-sesame" in request.headers.get("Cookie", ""):
            return Reply(STOCK, type="application/octet-stream")
        return Reply("No", status=403)

    site["/export"] = guarded
    save_session(site, cookie="open-sesame")
    aget("batch", site("/export"), "--session", "work", "--output-dir", tmp_path / "out")
    stored = "--manifest", tmp_path / "out", "--allow-private-content"
    assert "Dunlin" in str(aget.data("search", "--query", "dunlin", *stored)["matches"])
    assert "1,200" in str(aget.data("extract", "--field", "tables", *stored))


def test_the_api_and_the_mcp_server_share_the_cache_for_a_gzipped_deck(site):
    site["/deck.gz"] = Reply(
        gzip.compress(pptx(("Plan", "Dig", ""), ("Costs", "Low", ""))), type="application/gzip"
    )
    assert "## Slide 1: Plan" in api.get(site("/deck.gz")).content

    async def scenario(client, call):
        assert "Slide 2: Costs" in await call("get", url=site("/deck.gz"), outline=True)

    drive(scenario)
    assert site.paths.count("/deck.gz") == 1
