import json
from pathlib import Path
from types import SimpleNamespace

import pytest

from aget.browser import users_chrome
from aget.errors import AgetError
from support.current_tab import EverydayChrome, UsersChrome, write_plan
from support.sessions import app, shows
from support.site import Reply, page, wait_until


@pytest.fixture(scope="module")
def running(loopback_chromium, tmp_path_factory):
    with UsersChrome(loopback_chromium, tmp_path_factory.mktemp("profile")) as chrome:
        yield chrome


@pytest.fixture
def chrome(running):
    running.close_pages()
    return running


def reading(port, *more):
    return ["current-tab", "--cdp-port", port, "--allow-private-content", *more]


def test_the_visible_tab_is_read_and_left_alone(aget, chrome, site, other_site, home):
    site["/app"] = app(shows("<h1>Inbox</h1><p>Two letters have come.</p>"))
    site["/other"] = page("Other")
    wanted = chrome.open(site("/app?key=MARKER"), "App")
    chrome.open(site("/other"), "Other")
    chrome.ask(f"activate/{wanted}")
    before = {key: tab["url"] for key, tab in chrome.tabs().items()}
    proxies = dict.fromkeys(["http_proxy", "https_proxy", "HTTP_PROXY", "all_proxy"], other_site.origin)
    envelope = aget.envelope(*reading(chrome.port, "--capture-trace", "--capture-screenshot"), env=proxies)
    data = envelope["data"]
    assert Path(data["artifacts"]["content"]).read_text() == "# Inbox\n\nTwo letters have come.\n"
    assert (data["url"], data["final_url"], data["status_code"]) == (
        "current-tab",
        site("/app?key=MARKER"),
        200,
    )
    assert data["extractor"] == "aget-owned-current-tab"
    assert data["sensitive"] is True
    assert data["cache"]["status"] == "disabled"
    assert "content" not in data
    assert "source_html" not in data["artifacts"]
    assert envelope["warnings"] == ["This came from your own browser, and may be private."]
    debug = data["artifacts"]["debug"]
    assert "MARKER" not in Path(debug["trace"]["path"]).read_text()
    assert Path(debug["screenshot"]["path"]).read_bytes().startswith(b"\x89PNG")
    assert {key: tab["url"] for key, tab in chrome.tabs().items()} == before
    assert site.paths.count("/app?key=MARKER") == 1
    assert other_site.paths == []
    assert not (home / "cache").exists()


def test_a_blank_tab_is_passed_over_and_the_options_of_get_apply(aget, chrome, site):
    site["/"] = page("Notes")
    chrome.open(site(), "Notes")
    chrome.open("about:blank", "about:blank")
    done = aget(*reading(chrome.port, "--selector", "h1", "--content-format", "text", "--max-chars", 4))
    assert done.stdout == "Note\n"
    never = ["--wait-for-selector", "#never", "--backend-option", "aget.wait_for_timeout=100"]
    assert aget.error(*reading(chrome.port, *never))["code"] == "timeout"


def test_of_several_windows_the_focused_one_is_taken_or_all_are_named():
    def choose(recent, **states):
        every = [
            users_chrome._OpenTab(
                SimpleNamespace(name=name, url="http://a.test/?key=1"), *state, name, name, name
            )
            for name, state in states.items()
        ]
        warnings = []
        return users_chrome._most_likely(every, recent, warnings).name, warnings

    shown, focused, hidden = (True, False), (True, True), (False, False)
    assert choose(["mail", "wiki"], mail=shown, wiki=focused) == ("wiki", [])
    assert choose([], mail=hidden, wiki=shown) == ("wiki", [])
    name, (warning,) = choose(["wiki", "mail"], mail=shown, wiki=shown)
    assert (name, "not 'mail' (a.test)" in warning) == ("wiki", True)
    for state in (shown, hidden):
        with pytest.raises(AgetError, match=r"'mail' \(a.test\), 'wiki' \(a.test\)"):
            choose([], mail=state, wiki=state)


def test_a_browser_without_a_page_is_an_error(aget, chrome):
    assert aget.error(*reading(chrome.port))["message"] == "The browser has no web page open."


def test_everyday_chrome_is_read_only_when_its_user_allows(aget, loopback_chromium, site, tmp_path):
    site["/"] = "<h1>Inbox</h1><p>Two letters have come.</p><script>fetch('/loaded')</script>"
    with EverydayChrome(loopback_chromium, tmp_path, site()) as chrome:
        wait_until(lambda: "/loaded" in site.paths)
        _, refusal = chrome.answer(aget.fork("--envelope", "json", *reading(chrome.port)), allow=False)
        content, warnings = chrome.answer(aget.fork(*reading(chrome.port)), allow=True)
    assert json.loads(refusal)["error"]["code"] == "requires_user_action"
    assert content == "# Inbox\n\nTwo letters have come.\n", warnings


def test_nothing_is_asked_without_consent(aget, site):
    error = aget.error("current-tab", "--cdp-port", site.port)
    assert (error["code"], error["retry"], site.paths) == ("usage_error", "Add --allow-private-content.", [])


def test_only_the_named_port_is_used(aget, site, other_site):
    address = f"ws://{other_site.host}:{other_site.port}/devtools"
    site["/json/version"] = Reply(json.dumps({"webSocketDebuggerUrl": address}))
    site["/json/list"] = "[]"
    assert aget.error(*reading(site.port))["code"] == "backend_unavailable"
    assert (site.paths[-1], other_site.paths) == ("/devtools", [])


def test_a_port_without_chrome_is_unavailable(aget, site):
    assert aget.error(*reading(site.port))["code"] == "backend_unavailable"


def test_a_plan_acts_on_the_tab_and_leaves_it_open(aget, chrome, site, tmp_path):
    site["/"], site["/next"] = page("First", "/next?key=MARKER"), page("Next")
    tab = chrome.open(site(), "First")
    plan = write_plan(tmp_path, {"type": "click", "selector": "a"}, {"type": "extract", "selector": "h1"})
    data = aget.data("interact", *reading(chrome.port, "--actions", plan, "--allow-actions"))
    assert data["source"] == {
        "kind": "current_tab",
        "cdp_port": chrome.port,
        "sessions": [],
        "sensitive": True,
    }
    assert (data["initial_url"], data["final_url"]) == (site(), site("/next?<redacted>"))
    assert Path(data["artifacts"]["extracts"][0]["path"]).read_text() == "# Next\n"
    wait_until(lambda: chrome.tabs()[tab]["title"] == "Next")
