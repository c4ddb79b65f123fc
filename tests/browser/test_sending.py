"""What a page may send: when it is only rendered, and when it is acted in."""

import time
from contextlib import ExitStack, suppress

import pytest

from aget.errors import AgetError
from aget.jobs.browse import CloseJob
from support.agent import Agent
from support.current_tab import UsersChrome
from support.sessions import app, save_session, shows
from support.site import Reply, page, redirect, wait_until
from support.spiders import batch, content, get, in_reactor


def forbidden(site):
    return [path for path in site.paths if path.startswith("/forbidden")]


@in_reactor
async def test_a_rendered_page_changes_nothing_with_the_login(site):
    save_session(site, cookie="secret")
    site["/orders"] = "Two orders"
    site["/"] = app(
        """fetch('/forbidden', {method: 'DELETE'}); fetch('/forbidden', {method: 'POST', body: new FormData(f)});
        fetch('/forbidden', {method: 'POST', body: '_method=put'});
        fetch('/orders', {method: 'POST', body: '{}'}).then((reply) => reply.text()).then((text) => {
            root.innerHTML = `<h1>${text}</h1>`; f.submit() })""",
        "<div id=root></div><form id=f method=post action=/forbidden></form>",
    )
    [item] = await batch(site(), session="work")
    assert "Two orders" in content(item)
    assert "Stopped a form (POST /forbidden)" in " ".join(item["warnings"])
    assert forbidden(site) == []


@in_reactor
async def test_with_no_login_a_rendered_page_may_lead_on_by_a_form(site):
    site["/next"] = page("Next")
    site["/"] = app(
        "fetch('/forbidden', {method: 'PUT'}); f.submit();" + shows("Wait"),
        "<div id=root></div><form id=f method=post action=/next></form>",
    )
    assert "text of Next" in (await get(site()))["content"]
    assert forbidden(site) == []


def button(script):
    return f'<button type=button id=x onclick="{script}">Go</button>'


def fetching(options):
    return button(f"fetch('/forbidden', {{{options}}})")


FORM = "<form id=f method=post action=/forbidden><input name=note value=hi></form>"
GET_FORM = "<form id=f action=/forbidden><input name=amount value=5></form>"
BY_SCRIPT = "onsubmit=\"event.preventDefault(); fetch('/forbidden', {method: 'POST', body: '[]'})\""
STOPPED = {
    "form.submit()": FORM + button("f.submit()"),
    "requestSubmit": FORM + button("f.requestSubmit()"),
    "onchange": FORM + "<input type=checkbox id=x onchange=f.submit()>",
    "timer": FORM + button("setTimeout(() => f.submit(), 100)"),
    "into a frame": FORM + "<iframe name=i></iframe>" + button("f.target = 'i'; f.submit()"),
    "from a frame": f"<iframe name=i srcdoc='{FORM}'></iframe>" + button("i.f.submit()"),
    "from another site's frame": "<iframe name=i src=OTHER></iframe>"
    + button("frames[0].postMessage(1, '*')"),
    "into a window": FORM + button("f.target = '_blank'; f.submit()"),
    "DELETE": fetching("method: 'DELETE'"),
    "patch": fetching("method: 'patch', keepalive: true"),
    "XHR": button("x = new XMLHttpRequest(); x.open('PUT', '/forbidden', false); x.send()"),
    "worker": "<script>w = new Worker('/worker.js')</script>" + button("w.postMessage(1)"),
    "redirect": button("fetch('/moved', {method: 'POST'})"),
    "override in a header": fetching("method: 'POST', headers: {'X-HTTP-Method-Override': 'delete'}"),
    "override in a field": fetching("method: 'POST', body: new URLSearchParams({_method: 'delete'})"),
    "override in JSON": fetching("method: 'POST', body: JSON.stringify({_method: 'PUT'})"),
    "override in a blob": fetching("method: 'POST', body: new Blob(['_method=patch'])"),
    "FormData": FORM + fetching("method: 'POST', body: new FormData(f)"),
    "beacon": FORM + button("navigator.sendBeacon('/forbidden', new FormData(f))"),
    "serialized": FORM + fetching("method: 'POST', body: 'note=hi'"),
    "fields as JSON": FORM + fetching("method: 'POST', body: JSON.stringify({note: 'hi'})"),
    "submit handler": f"<form id=f {BY_SCRIPT}></form>" + button("f.requestSubmit()"),
    "GET form": GET_FORM + button("f.submit()"),
    "GET form by its button": "<form method=get action=/forbidden><input name=to><button id=x>Go</button></form>",
    "search form that deletes": "<form role=search action=/forbidden><input name=q><button id=x>Delete</button></form>",
}
SEARCHES = [
    "<form action=/found><input name=q><button id=x>Go</button></form>",
    "<form action=/found><input name=wort><button id=x>Suchen</button></form>",
    "<form action=/found><input type=checkbox id=x name=sortBy onchange=form.submit()></form>",
    "<form id=f action=/found><input type=search name=w></form>" + button("f.requestSubmit()"),
]


@pytest.fixture(params=["own browser", "user's tab"])
def agent(request, loopback_chromium, site, tmp_path):
    site["/"], site["/found"] = page("Home"), page("Found")
    with ExitStack() as stack:
        source = {}
        if request.param == "user's tab":
            chrome = stack.enter_context(UsersChrome(loopback_chromium, tmp_path / "profile"))
            chrome.open(site(), "Home")
            source = {"source": "current-tab", "cdp_port": chrome.port, "allow_private_content": True}
        yield stack.enter_context(Agent(site, **source))


def told_after_click(agent):
    """On a busy machine the request may come after the click's reply, so this waits for a word about it."""
    try:
        warnings, deadline = agent.result("click", "css=#x").warnings, time.monotonic() + 30
        while "--allow-submit" not in " ".join(warnings) and time.monotonic() < deadline:
            warnings += agent.result("wait", duration_ms=100).warnings
    except AgetError as error:
        return f"{error.message} {error.retry}"
    return " ".join(warnings)


def test_without_consent_only_what_may_be_a_read_is_sent(agent, site, other_site):
    deletes = "onmessage = () => fetch('/forbidden', {method: 'DELETE'})"
    site["/worker.js"] = Reply(deletes, type="text/javascript")
    other_site["/"] = f"<script>{deletes}</script>"
    site["/moved"] = redirect("/forbidden?_method=DELETE", 307)
    site["/forbidden"] = page("Done")
    said = {}
    for name, markup in STOPPED.items():
        agent.goto(page("Shop") + markup.replace("OTHER", other_site()))
        said[name] = told_after_click(agent)
    assert said.pop("into a window")
    assert {name: text for name, text in said.items() if "--allow-submit" not in text} == {}
    assert "Stopped DELETE /forbidden" in said["override in a field"]
    assert "Stopped a form (POST /forbidden)" in said["FormData"]
    assert forbidden(site) + forbidden(other_site) == []

    for markup in SEARCHES:
        agent.goto(page("Shop") + markup)
        assert "Found" in agent("click", "css=#x")

    site["/rows"] = page("Rows")
    agent.goto(FORM + button("fetch('/rows?key=MARKER', {method: 'POST', body: 'page=2'})"))
    posted = agent.result("click", "Go")
    assert posted.text == "(No text or control changed.)"
    assert posted.warnings == ["The page sent POST /rows, which may have changed something."]
    assert "/rows?key=MARKER" in site.paths


def test_what_a_page_sends_by_itself_is_stopped_and_fails_no_step(browse, site):
    beat = "const beat = () => fetch('/forbidden', {method: 'PUT'}); beat(); onclick = beat"
    agent = browse(page("Home") + button("this.innerText = 'Gone'") + f"<script>{beat}</script>")
    for reply in (agent.first, agent.result("click", "Go")):
        assert reply.warnings == ["Stopped PUT /forbidden, which the page may send only with --allow-submit."]
    assert forbidden(site) == []


def test_with_consent_a_request_goes_and_the_replay_has_the_flag(site, tmp_path):
    site["/"] = page("Home") + "<input id=pin>" + button("fetch('/item/' + pin.value, {method: 'DELETE'})")
    site["/item/MARKER"] = page("Deleted")
    with Agent(site, allow_submit=True, allow_sensitive_input=True) as agent:
        agent("type", "css=#pin", "MARKER", sensitive=True)
        (warning,) = agent.result("click", "Go").warnings
        assert ("DELETE /item/" in warning, "MARKER" in warning) == (True, False)
        closed = agent.run(agent.browsing.close(CloseJob(save_plan=tmp_path / "plan.json")))
    assert "/item/MARKER" in site.paths
    assert "--allow-submit" in closed.data["replay_command"]


def test_the_users_tab_is_held_until_they_touch_it(loopback_chromium, site, tmp_path):
    site["/sw.js"] = Reply(
        "onactivate = () => clients.claim(); onfetch = (event) => event.respondWith(fetch(event.request))",
        type="text/javascript",
    )
    site["/"] = (
        button(
            "setTimeout(() => fetch('/forbidden', {method: 'DELETE'}).finally(() => fetch('/tried')), 2000)"
        )
        + """<script>onkeyup = () => fetch('/saved', {method: 'PUT'}); navigator.serviceWorker.register('/sw.js');
        navigator.serviceWorker.oncontrollerchange = () => document.title = 'Ready'</script>"""
    )
    with UsersChrome(loopback_chromium, tmp_path / "profile") as chrome:
        chrome.open(site(), "Ready")
        with Agent(site, "current-tab", cdp_port=chrome.port, allow_private_content=True) as agent:
            with suppress(AgetError):  # On a busy machine the timer ends within the step.
                agent("click", "Go")
            wait_until(lambda: "/tried" in site.paths)
            agent.run(agent.browsing._tab.page.keyboard.press("a"))
            wait_until(lambda: "/saved" in site.paths)
    assert forbidden(site) == []
