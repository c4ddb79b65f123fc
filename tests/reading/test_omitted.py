"""What the main content leaves out stays within reach."""

import shlex

import pytest

from support.sessions import save_session

ARTICLE = (
    "<p>The harbour office keeps a record of every vessel that moors overnight, and of the cargo that it carries.</p>"
    * 8
)
ASIDE = (
    "<aside class='sidebar newsletter'><h2>Newsletter</h2><p>Subscribe to our newsletter, and get the lighthouse "
    "opening hours in your inbox each Friday. You can unsubscribe at any time.</p><p hidden>lighthouse PLANTED</p></aside>"
)
MENU = "<nav><a href=/>Home</a> <a href=/berths>Berths</a></nav>"


@pytest.fixture
def url(site):
    site["/"] = f"<title>Records</title>{MENU}<main><h1>Records</h1>{ARTICLE}</main>{ASIDE}"
    return site()


def test_the_reply_lists_the_part_and_read_gives_it(aget, url):
    data = aget.data("get", url)
    [part] = data["omitted"]["parts"]
    assert part["label"] == "Newsletter"
    assert "lighthouse" not in data["content"]
    assert "lighthouse opening hours" in aget("read", "last", "--section", part["id"]).stdout


def test_people_get_one_line_whose_command_works_also_after_a_cache_hit(aget, site, url):
    aget("get", url)
    [line] = [line for line in aget("get", url).stderr.splitlines() if "--fresh" not in line]
    assert "lighthouse" in aget(*shlex.split(line.partition(": aget ")[2])).stdout
    assert site.paths == ["/"]


def test_navigation_alone_is_not_mentioned_but_can_be_read(aget, site):
    site["/"] = f"{MENU}<main><h1>Records</h1>{ARTICLE}</main>"
    assert aget("get", site()).stderr == ""
    assert f"[Berths]({site('/berths')})" in aget("read", "last", "--section", "omitted").stdout


def test_a_query_looks_there_and_marks_what_it_takes(aget, url):
    content = aget.data("get", url, "--query", "lighthouse")["content"]
    assert content.startswith("# Left out of the main content: Newsletter")
    assert "PLANTED" not in content


def test_search_page_looks_there_too(aget, url):
    aget("get", url)
    [match] = aget.data("search-page", "--artifact", "last", "--query", "lighthouse")["matches"]
    assert (match["section_id"], match["omitted"]) == ("omitted-1", True)


def test_a_private_page_keeps_its_parts_behind_consent(aget, site, url):
    save_session(site, "work", cookie="x")
    assert aget.data("get", url, "--session", "work")["omitted"]["parts"][0]["label"] == "(private)"
    assert aget.error("read", "last", "--section", "omitted-1")["code"] == "requires_user_action"
    assert "lighthouse" in aget("read", "last", "--section", "omitted-1", "--allow-private-content").stdout


def test_an_outline_keeps_a_signature_whole(aget):
    page = "raw:<h1>API</h1><h2><code>open(path[, *flags])</code></h2><p>Opens it.</p>"
    assert "open(path[, *flags])" in aget("get", page, "--outline").stdout
