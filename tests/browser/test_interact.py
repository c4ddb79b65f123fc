"""interact in a browser of its own, through the command line."""

import json
import os
import signal
import struct
import tempfile
from pathlib import Path

import pytest

from support.current_tab import write_plan
from support.processes import marked
from support.sessions import app, save_session, shows
from support.site import Reply, page, redirect, wait_until

CLICK = {"type": "click", "selector": "#go"}
EXTRACT = {"type": "extract"}


def stored(data, name):
    return json.loads(Path(data["artifacts"][name]).read_text())


def test_all_seven_actions_leave_their_record(aget, site, tmp_path):
    form = "<form action=/found><input name=q><select name=n><option>1<option>2</select></form>"
    site["/"] = redirect("/app")
    site["/app"] = app(
        shows(f"<button id=go onclick='this.outerHTML = &quot;{form}&quot;'>Search</button>", after=200)
    )
    site["/found"] = app(
        shows(
            "<h1>Oaks</h1><p id=box style='width:120px;height:40px'>An <a href=/oak>oak</a>.</p>", after=200
        )
    )
    plan = write_plan(
        tmp_path,
        {"type": "wait", "selector": "#go"},
        CLICK,
        {"type": "type", "selector": "[name=q]", "text": "oak"},
        {"type": "select", "selector": "select", "label": "2"},
        {"type": "submit", "selector": "[name=q]", "confirm": True},
        {"type": "wait", "load_state": "load"},
        EXTRACT,
        {"type": "extract", "name": "../a b", "selector": "h1", "content_format": "json"},
        {"type": "capture", "name": "box", "selector": "#box", "html": True, "screenshot": True},
    )
    data = aget.data(
        "interact", site(), "--actions", plan, "--allow-actions", "--allow-submit", "--capture-screenshot"
    )
    folder = Path(data["artifacts"]["metadata"]).parent
    assert data["initial_url"] == site()
    assert data["final_url"] == site("/found?q=oak&n=2")
    assert data["sensitive"] is False
    assert data["actions"] == {"total": 9, "succeeded": 9, "result_path": str(folder / "actions-result.json")}
    assert (folder / "extracts/6-extract-6.md").read_text() == f"# Oaks\n\nAn [oak]({site('/oak')}).\n"
    assert json.loads((folder / "extracts/7-..-a-b.json").read_text())["content"] == "Oaks"
    assert (
        folder / "captures/box.html"
    ).read_text() == '<p id="box" style="width:120px;height:40px">An <a href="/oak">oak</a>.</p>\n'
    assert struct.unpack(">II", (folder / "captures/box.png").read_bytes()[16:24])[0] == 120
    assert data["artifacts"]["captures"][1] == {
        "name": "box",
        "kind": "capture-screenshot",
        "path": str(folder / "captures/box.png"),
        "media_type": "image/png",
        "sensitive": False,
    }
    assert [row["status"] for row in stored(data, "actions_result")["actions"]] == ["ok"] * 9
    assert {path.stat().st_mode & 0o777 for path in folder.rglob("*.*")} == {0o600}
    (listed,) = aget.data("artifacts", "list")["runs"]
    assert listed["run_id"] == data["run_id"]
    assert listed["ok"] is True
    assert listed["source"]["host"] == site.host
    kinds = [file["kind"] for file in aget.data("artifacts", "inspect", data["run_id"])["files"]]
    assert kinds == [
        "actions-request",
        "actions-result",
        "capture",
        "capture",
        "extract",
        "extract",
        "metadata",
    ]


def test_a_session_works_and_no_secret_gets_out(aget, site, other_site, tmp_path, home):
    save_session(site, cookie="MARKER-cookie", token="MARKER-token", stored="MARKER-stored")
    script = "out.append(localStorage.token === sessionStorage.tab && localStorage.token.length)"
    site["/"] = app(
        script,
        f"<p id=out></p><img src={other_site('/img')}><iframe src={other_site('/frame')}></iframe><form action=/next><input name=q></form>",
    )
    site["/next"] = (
        page("Next")
        + "<p title='MARKER &amp; é'>You gave <b>MAR</b>KER &amp; é.</p><textarea>MARKER &amp; é</textarea>"
    )
    plan = write_plan(
        tmp_path,
        {"type": "extract", "selector": "#out"},
        {"type": "type", "selector": "input", "text": "MARKER & é", "sensitive": True},
        {"type": "submit", "selector": "form", "confirm": True},
        {"type": "capture", "name": "all", "html": True, "screenshot": True},
        {"type": "extract", "selector": "p[title]", "content_format": "json"},
    )
    consent = [
        "--allow-actions",
        "--allow-submit",
        "--allow-private-content",
        "--allow-sensitive-input",
        "--capture-screenshot",
    ]
    data = aget.data("interact", site(), "--actions", plan, "--session", "work", "--verbose", *consent)
    first, second = (Path(file["path"]).read_text() for file in data["artifacts"]["extracts"])
    assert first == "13\n"
    assert json.loads(second)["content"] == "You gave <redacted>."
    (sent,) = [seen.headers for seen in site.seen if seen.path == "/next?q=MARKER+%26+%C3%A9"]
    assert (sent["Cookie"], sent["Authorization"]) == ("sid=MARKER-cookie", "Bearer MARKER-token")
    assert data["final_url"] == site("/next?<redacted>")
    assert data["sensitive"] is True
    assert sorted(other_site.paths) == ["/frame", "/img"]
    assert "MARKER" not in json.dumps(data) + "".join(str(seen.headers) for seen in other_site.seen)
    assert [path for path in home.glob("runs/**/*.*") if b"MARKER" in path.read_bytes()] == []


@pytest.mark.parametrize(
    ("script", "code"),
    [
        ("location = '/away'", "navigation_blocked"),
        ("window.open('OTHER')", "requires_confirmation"),
        ("location = '/archive'", "requires_confirmation"),
        ("location = '/slow'", "action_timeout"),
    ],
)
def test_the_first_failure_stops_the_plan(aget, site, other_site, tmp_path, script, code):
    site["/"] = f'<button id=go onclick="{script}">Go</button>'.replace("OTHER", other_site())
    site["/away"], site["/slow"] = redirect(other_site()), site.stall
    site["/archive"] = Reply(b"PK\x03\x04", type="application/zip")
    plan = write_plan(
        tmp_path, EXTRACT, CLICK, EXTRACT, navigation_timeout_ms=20_000 if "slow" in script else 60_000
    )
    envelope = aget.envelope("interact", site(), "--actions", plan, "--allow-actions", code=1)
    data = envelope["data"]
    assert envelope["error"]["code"] == code
    assert (data["actions"]["succeeded"], data["actions"]["failed_index"], data["final_url"]) == (
        1,
        1,
        site(),
    )
    rows = stored(data, "actions_result")["actions"]
    assert [(row["status"], row.get("error")) for row in rows] == [
        ("ok", None),
        ("failed", envelope["error"]),
    ]
    assert Path(data["artifacts"]["extracts"][0]["path"]).exists()
    assert other_site.paths == []


def test_the_first_address_cannot_lead_to_another_origin(aget, site, other_site, tmp_path):
    site["/"] = redirect(other_site())
    envelope = aget.envelope(
        "interact", site(), "--actions", write_plan(tmp_path, CLICK), "--allow-actions", code=1
    )
    assert (envelope["error"]["code"], other_site.paths) == ("navigation_blocked", [])
    assert "failed_index" not in envelope["data"]["actions"]


def test_local_input_works_and_people_get_a_sentence(aget, tmp_path, home):
    plan = write_plan(tmp_path, {"type": "extract", "selector": "h1"}, {"type": "click", "selector": "p"})
    done = aget(
        "interact", "raw:<h1>Né</h1><p>a<p>b", "--actions", plan, "--allow-actions", "--quiet", code=1
    )
    assert (done.stdout, done.stderr) == (
        "",
        "Error: Action 1 (click): The selector matches 2 elements. Narrow it to one.\n",
    )
    assert [path.read_text() for path in home.glob("runs/*/extracts/*")] == ["# Né\n"]


@pytest.mark.parametrize(
    ("ending", "exit_code", "code"),
    [("success", 0, None), ("timeout", 1, "timeout"), ("ctrl-c", 130, "extraction_failed")],
)
def test_every_ending_is_recorded_and_leaves_no_browser(aget, site, tmp_path, home, ending, exit_code, code):
    site["/"] = "<button id=go onclick=\"fetch('/clicked')\">Go</button>"
    plan = write_plan(tmp_path, CLICK, {"type": "wait", "duration_ms": 1 if ending == "success" else 500_000})
    given = [
        "interact",
        site(),
        "--actions",
        plan,
        "--allow-actions",
        "--envelope",
        "json",
        "--timeout",
        2 if ending == "timeout" else 400,
    ]
    # Short, since Chrome makes a socket there.
    with tempfile.TemporaryDirectory() as scratch:
        with aget.start(*given, env={"TMPDIR": scratch}, start_new_session=True) as process:
            if ending == "ctrl-c":
                wait_until(lambda: "/clicked" in site.paths)
                os.killpg(process.pid, signal.SIGINT)
            out, err = process.communicate(timeout=180)
        assert (process.returncode, err) == (exit_code, "")
        wait_until(lambda: not marked(scratch))
        assert list(Path(scratch).iterdir()) == []
    for name in ("metadata", "actions_result"):
        assert (stored(json.loads(out)["data"], name)["error"] or {}).get("code") == code
