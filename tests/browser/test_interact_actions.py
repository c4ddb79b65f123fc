"""What each action does and refuses, in one shared tab."""

import json
from pathlib import Path

import pytest

from support.current_tab import UsersChrome, run_cases
from support.site import Reply, Site, page, redirect


def click(selector="#x", **more):
    return {"type": "click", "selector": selector, **more}


def fill(text="hi", selector="#x", **more):
    return {"type": "type", "selector": selector, "text": text, **more}


def submit(selector="#x"):
    return {"type": "submit", "selector": selector, "confirm": True}


def choose(**more):
    return {"type": "select", "selector": "#x", **more}


def read(selector="#out", **more):
    return {"type": "extract", "selector": selector, "content_format": "text", **more}


def shadow(markup):
    return f"<div><template shadowrootmode=open>{markup}</template></div>"


def button(script):
    return f'<button id=x onclick="{script}">Go</button>'


PASSWORD = "<input type=password name=p>"
FORM = "<form action=/forbidden"
MENU = "<select id=x onchange='out.append(this.value)'><option value=a>Ash<option value=b>Beech</select><p id=out></p>"
SOON = {"timeout_ms": 200}

REFUSED = {
    "unsafe_action": {
        "password": ("<input id=x type=PassWord>", fill()),
        "one-time code": ("<input id=x autocomplete='section-a one-time-code'>", fill()),
        "shown password": ("<input id=x autocomplete=current-password>", fill()),
        "typing through a label": ("<label id=x for=p>Key</label><input id=p type=password>", fill()),
        "focus passed on": ("<input id=x onfocus=p.focus()><input id=p type=password>", fill()),
        "password in a shadow root": (shadow("<input id=x type=password>"), fill()),
        "newline in a login form": (f"{FORM}><input id=x>{PASSWORD}<button>Go</button></form>", fill("\n")),
        "click in a login form": (f"{FORM}>{PASSWORD}<button><b id=x>Go</b></button></form>", click()),
        "click through a label": (
            f"<label id=x for=b>Go</label>{FORM}>{PASSWORD}<button id=b>Go</button></form>",
            click(),
        ),
        "click on a wrapper": (
            f"<div id=x>{FORM}>{PASSWORD}<button style='width:100%;height:200px'>Go</button></form></div>",
            click(),
        ),
        "button tied by form=": (f"{FORM} id=f>{PASSWORD}</form><button id=x form=f>Go</button>", click()),
        "password tied by form=": (f"{FORM} id=x></form><input type=password form=x>", submit()),
        "form around a shadow root": (f"{FORM} id=x>{shadow(PASSWORD)}</form>", submit()),
        "button in a shadow root": (f"{FORM}>{PASSWORD}{shadow('<button id=x>Go</button>')}</form>", click()),
        "fields named like properties": (
            f"{FORM} id=x><input name=elements><input name=matches><input name=parentElement>{PASSWORD}</form>",
            submit(),
        ),
    },
    "requires_confirmation": {
        "new window by link": ("<a id=x target=_blank href=OTHER>Go</a>", click()),
        "new window by form": (f"{FORM} id=x target=_blank></form>", submit()),
        "new window by script": (button("window.open('/next')"), click()),
        "dialog": (button("if (confirm('Sure?')) fetch('/forbidden')"), click()),
        "download link": ("<a id=x download href=/forbidden>Go</a>", click()),
        "attachment": ("<a id=x href=/attachment>Go</a>", click()),
        "file input": ("<label id=x>Pick <input type=file></label>", click()),
        "typing in a file input": ("<input id=x type=file>", fill()),
        "file chooser by script": (button("f.click()") + "<input id=f type=file hidden>", click()),
        "newline in a field": (f"{FORM}><input id=x></form>", fill("\n")),
        "Enter in a search form": (f"{FORM}><input id=x name=q></form>", fill(submit=True)),
        "click that submits": (f"{FORM}><button id=x>Go</button></form>", click()),
    },
    "navigation_blocked": {
        "link": ("<a id=x href=OTHER>Go</a>", click()),
        "form": ("<form id=x method=post action=OTHER></form>", submit()),
        "form into a frame": ("<iframe name=f></iframe><form id=x target=f action=OTHER></form>", submit()),
        "script": (button("location = 'OTHER'"), click()),
        "redirect": ("<a id=x href=/away>Go</a>", click()),
        "blank page": (button("location = 'about:blank'"), click()),
        "mail link": ("<a id=x href=mailto:a@example.test>Go</a>", click()),
    },
    "selector_not_found": {
        "no element": ("", click(**SOON)),
        "no option": (MENU, choose(label="Cedar", **SOON)),
    },
    "selector_ambiguous": {
        "two buttons": ("<button>A</button>" + shadow("<button>B</button>"), click("button"))
    },
    "action_timeout": {
        "wait in vain": ("", {"type": "wait", "selector": "#x", **SOON}),
        "pause past its limit": ("", {"type": "wait", "duration_ms": 60_000, **SOON}),
        "disabled button": ("<button id=x disabled>Go</button>", click(**SOON)),
    },
    "action_not_supported": {
        "typing in a paragraph": ("<p id=x>Text</p>", fill()),
        "words in a number field": ("<input id=x type=number>", fill("MARKER")),
        "choosing in a paragraph": ("<p id=x>Text</p>", choose(index=0)),
        "submitting no form": ("<p id=x>Text</p>", submit()),
        "invalid form": (f"{FORM} id=x><input required></form>", submit()),
        "click in a frame": ("<iframe id=x src=/next></iframe>", click()),
    },
    "usage_error": {"not the browser's CSS": ("<p>Go</p>", click("p:contains(Go)"))},
}
CODES = {name: code for code, cases in REFUSED.items() for name in cases}

ECHO = "oninput='out.textContent = this.value ?? this.innerText'"
DONE = {
    "replaces the value": (
        f"<input id=x value=old {ECHO}><p id=out></p>",
        [fill("né <b>"), read()],
        "né <b>",
    ),
    "types beside a password": (
        f"<form><input id=x {ECHO}>{PASSWORD}</form><p id=out></p>",
        [fill("ada"), read()],
        "ada",
    ),
    "types lines": (f"<textarea id=x {ECHO}></textarea><pre id=out></pre>", [fill("a\nb"), read()], "a\nb"),
    "types in an editor": (
        f"<div id=x contenteditable {ECHO}>old</div><p id=out></p>",
        [fill("new"), read()],
        "new",
    ),
    "selects in three ways": (MENU, [choose(value="b"), choose(label="Ash"), choose(index=1), read()], "bab"),
    "follows a link": ("<a id=x href=/next>Go</a>", [click(), read("h1")], "Next"),
    "submits by a button": (
        "<form method=post action=/echo><input name=submit value=1><button id=x name=b value=2>Go</button></form>",
        [submit(), read()],
        "submit=1 b=2",
    ),
    "clicks to submit": (
        "<form method=post action=/echo><button id=x name=b value=3>Go</button></form>",
        [click(), read()],
        "b=3",
    ),
    "lets a script take a link": (
        "<a id=x href=OTHER onclick='out.append(1); return false'>Go</a><p id=out></p>",
        [click(), read()],
        "1",
    ),
    "takes the first match": ("<p>One</p><p>Two</p>", [read("css:p", match="first")], "One"),
    "reads a shadow root": (shadow("<p id=out>Inside</p>"), [read()], "Inside"),
}


@pytest.fixture(scope="module")
def ran(loopback_chromium, tmp_path_factory):
    folder = tmp_path_factory.mktemp("actions")
    plans = {
        name: (markup, [action], code == "unsafe_action")
        for code, cases in REFUSED.items()
        for name, (markup, action) in cases.items()
    }
    plans |= {name: (markup, actions, True) for name, (markup, actions, _) in DONE.items()}
    with (
        Site() as site,
        Site("127.0.0.2") as other,
        UsersChrome(loopback_chromium, folder / "profile") as chrome,
    ):
        site["/next"] = page("Next")
        site["/away"] = redirect(other())
        site["/echo"] = lambda request: f"<p id=out>{request.body.decode().replace('&', ' ')}</p>"
        site["/attachment"] = Reply("data", headers={"Content-Disposition": "attachment"})
        cases = {}
        for number, (name, (markup, actions, allow_submit)) in enumerate(plans.items()):
            site[f"/{number}"] = "<!doctype html><body>" + markup.replace("OTHER", other())
            cases[name] = site(f"/{number}"), actions, allow_submit
        envelopes = run_cases(chrome, folder, cases)
        return envelopes, cases, site, other, chrome.tabs()


# One test for all, so that parallel workers do not each run every case.
def test_actions_do_what_they_say_and_refuse_what_they_must(ran):
    envelopes, cases, site, other, tabs = ran
    codes = {name: envelope.get("error", {}).get("code") for name, envelope in envelopes.items()}
    assert codes == CODES | dict.fromkeys(DONE)
    texts = {
        name: Path(envelopes[name]["data"]["artifacts"]["extracts"][0]["path"]).read_text() for name in DONE
    }
    assert texts == {name: f"{text}\n" for name, (_, _, text) in DONE.items()}
    assert other.paths == []
    assert [path for path in site.paths if path.startswith("/forbidden")] == []
    assert [tab["url"] for tab in tabs.values()] == ["about:blank"]
    for name in ("link", "form", "script", "redirect"):
        assert envelopes[name]["data"]["final_url"] == cases[name][0]
    assert "MARKER" not in json.dumps(envelopes)
