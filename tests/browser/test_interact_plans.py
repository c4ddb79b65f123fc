"""Plans, consent and dry runs, none of which needs a browser."""

import json
import subprocess
import sys
from importlib.resources import files
from pathlib import Path

import pytest

from aget.browser import plan as plans
from aget.browser.tab.actions import KINDS
from aget.browser.tab.redaction import Redaction
from aget.errors import AgetError
from aget.jobs.browse import COMMANDS, ActionJob
from support.current_tab import write_plan
from support.sessions import save_session

URL = "http://127.0.0.1:1/app?key=QUERY#FRAGMENT"
SECRET = {"type": "type", "selector": "#pin", "text": "MARKER", "sensitive": True}
SUBMIT = {"type": "submit", "selector": "form", "confirm": True}
SHOT = {"type": "capture", "name": "shot", "screenshot": True}
CONSENT = ["--allow-actions", "--allow-sensitive-input", "--allow-submit", "--capture-screenshot"]


@pytest.fixture(autouse=True)
def no_chrome(home, monkeypatch):
    monkeypatch.setenv("AGET_CHROME_COMMAND", "no-such-chrome")


def refusal(path):
    with pytest.raises(AgetError) as raised:
        plans.read(path)
    assert raised.value.code == "usage_error"
    assert "MARKER" not in str(raised.value)
    return raised.value.message


@pytest.mark.parametrize(
    ("action", "message"),
    [
        ("MARKER", "Action 1 must be an object."),
        ({"text": "MARKER"}, "Action 1 needs type."),
        ({"type": "juggle"}, "Action 1: type must be one of wait, click,"),
        ({"type": "type", "text": "MARKER"}, "Action 1 (type) needs selector."),
        ({"type": "type", "selector": "a", "txet": "MARKER"}, "Action 1 (type) has no key 'txet'"),
        (SECRET | {"text": ["MARKER"]}, "Action 1 (type): text must be a string."),
        (SECRET | {"sensitive": "yes"}, "Action 1: sensitive must be true or false."),
        (SECRET | {"timeout_ms": 0}, "Action 1: timeout_ms must be at least 1."),
        (SECRET | {"match": "first"}, "Action 1 (type) has no key 'match'"),
        (
            {"type": "wait", "selector": "a", "duration_ms": 1},
            "Action 1 (wait) needs exactly one of selector,",
        ),
        (SECRET | {"target": "Pin"}, "Action 1 (type) takes selector or target, not both."),
        ({"type": "click", "selector": "a", "nth": 1}, "Action 1 needs target for nth."),
        ({"type": "click", "target": " "}, "Action 1: target must not be empty."),
        ({"type": "press", "key": "MARKER"}, "Action 1 (press): key is not known."),
        ({"type": "goto"}, "Action 1 (goto) needs url."),
        ({"type": "select", "selector": "a"}, "Action 1 (select) needs exactly one of value, label, index,"),
        (SUBMIT | {"confirm": False}, "Action 1 (submit): confirm must be true."),
        (
            SHOT | {"name": "b", "screenshot": False},
            "Action 1 (capture) needs html or screenshot to be true.",
        ),
        (SHOT | {"name": "../b"}, "Action 1 (capture): name may hold only"),
        (SHOT | {"name": "b\n"}, "Action 1 (capture): name may hold only"),
        (SHOT | {"name": "b" * 81}, "Action 1 (capture): name must have at most 80 characters."),
        (SHOT | {"name": "SHOT"}, "Action 1 (capture): name is taken"),
        *[
            (
                {"type": "click", "selector": selector},
                "Action 1 (click): selector is not a valid CSS selector",
            )
            for selector in ("//a", "text=Go", "a >> nth=0", "a:has-text('Go')")
        ],
    ],
)
def test_a_bad_action_is_named(tmp_path, action, message):
    assert refusal(write_plan(tmp_path, SHOT, action)).startswith(message)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{\n"text": MARKER}', "is not valid JSON at line 2, column 9"),
        ('{"sensitive": true, "sensitive": false}', "gives 'sensitive' twice"),
        ("[]", "The plan must be an object."),
        ("[" * 100_000, "nested too deeply"),
        ('{"schema_version": "aget.actions.v1", "actions": []}', "actions must hold 1 to 50"),
        (
            json.dumps({"schema_version": "aget.actions.v1", "actions": [SECRET] * 51}),
            "actions must hold 1 to 50",
        ),
        (
            json.dumps({"schema_version": "v2", "actions": [SECRET]}),
            'schema_version must be "aget.actions.v1"',
        ),
    ],
    ids=range(7),
)
def test_a_bad_file_is_explained(tmp_path, text, message):
    (tmp_path / "plan.json").write_text(text)
    assert message in refusal(tmp_path / "plan.json")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_plan_saved_on_windows_is_read(tmp_path, encoding):
    text = write_plan(tmp_path, SECRET).read_text().replace("MARKER", "né").replace(", ", ",\r\n")
    (tmp_path / "plan.json").write_bytes(text.encode(encoding))
    assert plans.read(tmp_path / "plan.json").actions[0].get("text") == "né"


@pytest.mark.parametrize("echo", ['a "é b', 'A "É\n B', "a+%22%C3%A9%20b", r"a \"\u00e9 b"])
def test_an_escaped_secret_is_scrubbed(tmp_path, echo):
    redaction = Redaction(plans.read(write_plan(tmp_path, SECRET | {"text": 'a "é b'})).actions)
    assert redaction.scrub(f"[{echo}]") == "[<redacted>]"


def test_every_action_of_browse_can_be_performed_and_saved_in_a_plan():
    schema = json.loads(files("aget.schemas").joinpath("actions.json").read_bytes())
    in_plans = set(schema["$defs"]["action"]["properties"]["type"]["enum"])
    in_browse = {name for name, job in COMMANDS.items() if issubclass(job, ActionJob)}
    assert set(KINDS) == in_plans == in_browse | {"submit", "capture", "extract"}


def test_the_process_that_drives_a_tab_does_not_load_the_extractor():
    script = "import sys; from aget.browser import browse, current_tab, interact; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "aget.browser.tab.parsing" in loaded
    assert {"aget.extraction.extract", "scrapy"} & set(loaded) == set()


def test_every_missing_consent_is_named_and_no_run_is_made(aget, tmp_path, home):
    plan = write_plan(tmp_path, SECRET, SUBMIT, SHOT)
    error = aget.error("interact", "current-tab", "--cdp-port", 1, "--actions", plan, "--dry-run")
    assert error["code"] == "usage_error"
    assert error["retry"].rstrip(".").split()[3:] == [CONSENT[0], "--allow-private-content", *CONSENT[1:]]
    assert not home.exists()


@pytest.mark.parametrize(
    ("given", "code"),
    [
        (["current-tab"], "usage_error"),
        ([URL, "--cdp-port", 1], "usage_error"),
        (["current-tab", "--cdp-port", 1, "--session", "work"], "usage_error"),
        (["ftp://127.0.0.1/"], "extraction_failed"),
        ([URL, "--session", "unknown"], "io_error"),
        ([URL, "--session", "work"], "privacy_policy_blocked"),
    ],
)
def test_a_bad_source_makes_no_run(aget, tmp_path, home, other_site, given, code):
    save_session(other_site, cookie="MARKER")
    plan = write_plan(tmp_path, SUBMIT)
    assert (
        aget.error("interact", *given, "--actions", plan, "--allow-private-content", *CONSENT)["code"] == code
    )
    assert not (home / "runs").exists()


def test_a_dry_run_writes_a_redacted_record(aget, tmp_path, home):
    plan = write_plan(tmp_path, SECRET, SUBMIT)
    done = aget(
        "--envelope",
        "json",
        "interact",
        URL,
        "--actions",
        plan,
        "--dry-run",
        *CONSENT,
        env={"PYTHONPROFILEIMPORTTIME": "1"},
    )
    assert "playwright" not in done.stderr
    assert "scrapy" not in done.stderr
    data = json.loads(done.stdout)["data"]
    shown = "http://127.0.0.1:1/app?<redacted>"
    assert data["source"] == {"kind": "url", "url": shown, "sessions": [], "sensitive": False}
    assert data["initial_url"] == shown
    assert data["sensitive"] is True
    assert "final_url" not in data
    request, result = (
        json.loads(Path(data["artifacts"][key]).read_text()) for key in ("actions_request", "actions_result")
    )
    assert request["actions"] == [
        SECRET | {"text": "<redacted>", "text_redacted": True, "text_chars": 6},
        SUBMIT,
    ]
    assert [row["status"] for row in result["actions"]] == ["dry_run", "dry_run"]
    written = "".join(path.read_text() for path in home.rglob("*.json"))
    assert [word for word in ("MARKER", "QUERY", "FRAGMENT") if word in written + done.stdout] == []


def test_a_missing_chrome_is_recorded(aget, tmp_path):
    envelope = aget.envelope("interact", URL, "--actions", write_plan(tmp_path, SUBMIT), *CONSENT, code=1)
    metadata = json.loads(Path(envelope["data"]["artifacts"]["metadata"]).read_text())
    assert metadata["ok"] is False
    assert metadata["error"]["code"] == "backend_unavailable"


def test_the_plan_in_the_help_is_valid(aget, tmp_path):
    text = aget("interact", "--help").stdout
    (plan := tmp_path / "plan.json").write_text(text[text.index("{") : text.rindex("}") + 1])
    assert aget.data("interact", URL, "--actions", plan, "--dry-run", *CONSENT)["actions"]["total"] == 7
