"""Browse's guards and consent hold from the command line and from MCP."""

import pytest
from browser.test_guards import check_guards

from support.browsing import browsing, by_command_line, by_mcp
from support.current_tab import UsersChrome
from support.sessions import app, save_session
from support.site import Reply, page, wait_until

both_ways = pytest.mark.parametrize("way", ["cli", "mcp"])


@both_ways
def test_each_kind_of_refusal_reaches_the_caller(way, site, other_site):
    site["/"] = page("Home")
    with browsing(way, "--allow-submit") as do:
        assert (opened := do("open", site())).code is None, opened.text
        check_guards(
            ["password", "new window by link", "redirect"], lambda *step: do(*step).code, site, other_site
        )


def test_from_mcp_a_file_needs_consent_however_it_is_named(tmp_path):
    (path := tmp_path / "notes.html").write_text("<p>Private notes</p>")
    with by_mcp() as do:
        assert all("--allow-files" in do("open", name).text for name in (str(path), path.as_uri()))
    with by_mcp("--allow-files", tmp_path) as do:
        assert "Private notes" in do("open", str(path)).text


@both_ways
def test_consent_cannot_be_widened(way, site):
    site["/"] = (
        "<form method=post action=/forbidden><input aria-label=Note name=n><button>Send</button></form>"
        "<form action=/found><input type=search aria-label=Search name=q></form>"
    )
    site["/found"] = page("Found")
    with browsing(way) as do:
        do("open", site())
        refused = [
            ("--allow-submit", do("click", "Send")),
            ("--allow-submit", do("type", "Note", "hi", submit=True)),
            ("--allow-submit", do("press", "Enter", "Note")),
            ("--allow-sensitive-input", do("type", "Note", "hi", sensitive=True)),
            ("--capture-screenshot", do("screenshot")),
        ]
        for flag, answer in refused:
            assert answer.code
            assert (f"adding {flag} to the aget mcp command" if way == "mcp" else flag) in answer.text
        assert do("click", "Send", allow_submit=True).code
        assert do("open", site()).code == "usage_error"
        assert "Found" in do("type", "Search", "oak", submit=True).text
    assert "/forbidden" not in site.paths


@both_ways
def test_named_browsers_do_not_see_each_others_logins(way, site):
    script = "root.innerText = `Has ${document.cookie}, ${localStorage.token}, ${localStorage.left}.`;"
    script += "localStorage.left = document.cookie"
    site["/"] = app(script)
    site["/visit"] = Reply(page("Visit"), headers={"Set-Cookie": "visit=1"})
    for name in ("ada", "bob"):
        save_session(site, name, cookie=name, token=name, stored=name)
    with browsing(way, sessions=["ada", "bob"]) as do:
        assert "Has sid=ada, ada, undefined." in do("open", site(), session="ada", name="a").text
        do("goto", "/visit", name="a")
        assert "Has sid=bob, bob, undefined." in do("open", site(), session="bob", name="b").text
        site.seen.clear()
        for name in "ab":
            do("goto", "/again", name=name)
    sent = [(r.headers["Cookie"], r.headers["Authorization"]) for r in site.seen if r.path == "/again"]
    assert sent == [("sid=ada; visit=1", "Bearer ada"), ("sid=bob", "Bearer bob")]


def test_mcp_has_only_the_consent_of_its_command_line(aget, site, tmp_path):
    site["/"] = page("Home")
    save_session(site, cookie="secret")
    (tmp_path / "own.html").write_text("Mine")
    with by_command_line() as users, by_mcp("--capture-screenshot") as do:
        users("open", site(), session="work")
        assert (do("list").text, do("look").code) == ("No browser is open.", "usage_error")
        for source, more in [
            (site(), {"session": "work"}),
            (site().replace("//", "//ada:secret@"), {}),
            ((tmp_path / "own.html").as_uri(), {}),
            ("current-tab", {}),
        ]:
            assert do("open", source, **more).code == "requires_user_action"
        assert "'url'" in do("open").text

        site["/long"] = "".join(f"<p>Sentence {number} is here to fill the page." for number in range(200))
        assert 'call browse with {"action":"look",' in do("open", site("/long"), max_tokens=60).text
        assert do("screenshot").text.endswith("image/png")
        assert do("close", save_plan=str(tmp_path / "plan.json")).text.startswith("Closed.")
        assert not (tmp_path / "plan.json").exists()
    assert "--allow-actions" in aget("mcp", "--allow-submit", code=1).stderr
    assert "--allow-private-content" in aget("mcp", "--allow-actions", "--cdp-port", 1, code=1).stderr


def test_mcp_acts_in_the_users_tab_and_outlives_a_cancelled_call(site, home, tmp_path, loopback_chromium):
    site["/"] = page("Home") + "<button onclick=\"this.innerText = 'Pressed'\">Go</button>"
    with UsersChrome(loopback_chromium, tmp_path / "profile") as chrome:
        tab = chrome.open(site(), "Home")
        with by_mcp("--cdp-port", chrome.port, "--allow-private-content") as do:
            do("open", "current-tab")
            wait = {"action": "wait", "duration_ms": 500_000}
            waiting = do.portal.start_task_soon(do.client.call_tool, "browse", wait)
            wait_until(lambda: "wait" in next(home.glob("runs/*/actions-request.json")).read_text())
            waiting.cancel()
            assert "Pressed" in do("click", "Go").text
        assert chrome.tabs()[tab]["title"] == "Home"
