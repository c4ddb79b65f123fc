"""The life of named browsers. After each test, conftest checks that no process or file has stayed."""

import json
import os
import signal
from pathlib import Path

import psutil
import pytest

from support.browsing import by_command_line
from support.site import page, wait_until


def record(home):
    (path,) = home.glob("runs/*/actions-result.json")
    return json.loads(path.read_text())


def test_only_open_starts_the_process(aget, home):
    assert aget.data("browse", "list") == {"browsers": []}
    assert "No browser named 'default'" in aget.error("browse", "click", "e1")["message"]
    assert "--allow-actions" in aget.error("browse", "open", "raw:a")["retry"]
    assert "--name" in aget.error("browse", "look", "--name", "a b", code=2)["message"]
    assert not home.exists()


def test_a_browser_that_fails_to_open_holds_nothing(aget, site, home):
    words = "browse", "open", site(), "--allow-actions"
    assert aget.error(*words, env={"AGET_CHROME_COMMAND": "/none"})["code"] == "backend_unavailable"
    assert not (home / "resident/socket").exists()

    site["/"] = site.stall
    with aget.start(*words) as opening:
        wait_until(lambda: site.paths)
        opening.send_signal(signal.SIGINT)
        assert opening.wait(60) == 130
    wait_until(lambda: not (home / "resident/socket").exists())


def test_a_browser_stays_between_commands_and_the_process_ends_with_it(aget, site, home, tmp_path):
    words = " ".join(f"<p>Sentence {number} is here to fill the page." for number in range(200))
    site["/"] = f"<button onclick=\"this.innerText = 'Pressed'; fetch('/pressed')\">Go</button>{words}"
    site["/slow"] = site.stall
    named = "--name", "shop"
    assert "Go" in aget("browse", "open", site(), "--allow-actions", "--brief", *named).stdout
    assert "--name" in aget.error("browse", "open", site(), "--allow-actions", *named)["retry"]
    assert "--name shop" in aget.error("browse", "look")["retry"]
    assert aget("browse", "list").stdout == f"shop  {site()}\n"
    assert "Pressed" in aget("browse", "click", "Go", *named).stdout

    # What a reply suggests goes to the same browser.
    assert aget("browse", "look", "--max-tokens", 50, *named).stderr.endswith("--name shop\n")
    first = aget.data("browse", "read", "--max-tokens", 50, "--brief", *named)
    onward = aget(*first["reading"]["next_command"][1:]).stdout
    assert "Sentence 0 " in first["content"]
    assert ("Sentence 0 " in onward, "Sentence" in onward) == (False, True)

    with aget.start("browse", "wait", "--duration-ms", 500_000, *named) as waiting:
        wait_until(lambda: "wait" in next(home.glob("runs/*/actions-request.json")).read_text())
        waiting.send_signal(signal.SIGINT)
        assert waiting.wait(60) == 130
    assert "Pressed" in aget("browse", "look", *named).stdout

    # Neither the warm process nor a browser ends the other.
    pid = aget.data("warm", "status")["pid"]
    assert aget.data("warm", "stop")["browsers"] == 1
    assert aget.data("warm", "start")["pid"] == pid
    aget("browse", "close", "--save-plan", "plan.json", *named, cwd=tmp_path)
    assert json.loads((tmp_path / "plan.json").read_text())["actions"][0]["type"] == "click"
    assert aget.data("warm", "status").items() >= {"pid": pid, "warm": True, "browsers": 0}.items()


def test_it_ends_when_idle(aget, site, home):
    site["/"] = page("Home")
    aget("browse", "open", site(), "--allow-actions", "--idle", 1)
    wait_until(lambda: not (home / "resident/socket").exists())
    assert record(home)["ok"] is True


@pytest.mark.parametrize("victim", ["resident", "worker", "chrome"])
def test_nothing_stays_after_a_kill(aget, site, scratch, victim):
    site["/"] = page("Home")
    with by_command_line() as do:
        assert do("open", site()).code is None
        resident = psutil.Process(aget.data("warm", "status")["pid"])
        held = resident.children(recursive=True)
        profile = next(scratch.glob("*/playwright_chromiumdev_profile*"))
        marks = {"worker": "browser-worker", "chrome": f"--user-data-dir={profile}"}
        chosen = resident if victim == "resident" else next(p for p in held if marks[victim] in p.cmdline())
        os.kill(chosen.pid, signal.SIGKILL)
        wait_until(lambda: not profile.exists() and not any(map(is_running, [resident, *held])))
        assert do("look").code == "usage_error"


def is_running(process):
    try:
        return "zombie" not in Path(f"/proc/{process.pid}/status").read_text()
    except OSError:
        return False
