"""Commands do the same with and without the warm process."""

import os
import re
import signal
import stat

from support.cli import read_manifest
from support.sessions import app, save_session, shows
from support.site import Reply, page, wait_until


def served(aget):
    return aget.data("warm", "status")["served"]


def test_a_command_gives_the_same_either_way(aget, site, other_site, home, tmp_path):
    site["/"], site["/app"] = page("Home", "/app"), app(shows("<h1>Built</h1><p>By a script.</p>"))
    (tmp_path / "local.html").write_text(page("Local") + "<p><a href='next.html'>Next</a>")
    commands = [
        (0, site(), "--fresh"),
        (0, "read", "last", "--outline"),
        (0, "get", site("/app"), "--fresh"),
        (0, "get", "file:local.html", "--full-page"),
        (1, "get", site("/missing")),
        (2, "get", site(), "--no-such-flag"),
    ]

    def outputs():
        done = [aget(*words, code=code, cwd=tmp_path) for code, *words in commands]
        return [re.sub(r"run-[\d-]+", "RUN", each.stdout + "|" + each.stderr) for each in done]

    cold = outputs()
    assert not (home / "resident").exists()
    assert {"scrapy", "chrome"} <= set(aget.data("warm", "start")["loaded"])
    assert outputs() == cold
    assert served(aget) == len(commands)
    assert stat.S_IMODE((home / "resident").stat().st_mode) == 0o700
    assert stat.S_IMODE((home / "resident/socket").stat().st_mode) == 0o600

    aget("batch", "--stdin", "--output-dir", "out", stdin=site(), cwd=tmp_path)
    assert read_manifest(tmp_path / "out")["summary"]["succeeded"] == 1
    assert served(aget) == len(commands) + 1

    # A reader that leaves early, as `head` does, is no failure of the warm process.
    (tmp_path / "long.txt").write_text("A line of text.\n" * 20_000)
    with aget.start("get", "file:long.txt", cwd=tmp_path) as process:
        process.stdout.close()
        assert process.stderr.read() == ""

    # What libraries read as they start makes the command run alone.
    other_site["*"] = page("Proxy")
    assert "Proxy" in aget(site(), "--fresh", env={"http_proxy": other_site.origin}).stdout
    assert served(aget) == len(commands) + 2
    assert (
        aget.data("warm", "stop")
        == aget.data("warm", "status")
        == {"running": False, "warm": False, "browsers": 0}
    )


def test_no_run_meets_the_cookies_or_storage_of_another(aget, site):
    script = (
        "root.innerText = `Found ${localStorage.token} and ${localStorage.left}.`; localStorage.left = 'much'"
    )
    site["/"] = Reply(app(script), headers={"Set-Cookie": "visit=1"})
    save_session(site, cookie="secret", token="secret", stored="secret")
    aget("warm", "start")
    for render in ("always", "never"):
        aget("get", site(), "--session", "work", "--render", render)
        assert "secret" in site.seen[0].headers["Cookie"]
        site.seen.clear()
        shown = aget("get", site(), "--fresh", "--render", render).stdout
        assert render == "never" or "Found undefined and undefined." in shown
        assert (site.seen[0].headers["Cookie"], site.seen[0].headers["Authorization"]) == (None, None)
        site.seen.clear()
    assert served(aget) == 4


def test_signals_and_deaths(aget, site, home, tmp_path):
    site["/"], site["/slow"] = page("Home"), site.stall
    pid = aget.data("warm", "start")["pid"]

    def stalled(*words):
        site.seen.clear()
        process = aget.start(*words, site("/slow"))
        wait_until(lambda: "/slow" in site.paths)
        return process

    with stalled("batch", "--output-dir", tmp_path / "out", site()) as process:
        assert "Home" in aget(site()).stdout  # It runs alone meanwhile.
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
    assert read_manifest(tmp_path / "out")["summary"]["succeeded"] == 1
    assert served(aget) == 1

    with stalled("get") as process:
        process.kill()
        assert process.communicate(timeout=60) == ("", "")  # Nothing holds its streams.
    wait_until(lambda: aget("read", "last") and served(aget) > 1)

    os.kill(pid, signal.SIGKILL)
    assert "Home" in aget(site(), "--fresh").stdout
    assert (home / "resident/socket").exists()
    assert aget.data("warm", "status")["running"] is False


def test_it_ends_when_idle_even_in_a_deep_folder(aget, tmp_path, monkeypatch):
    monkeypatch.setenv("AGET_HOME", str(home := tmp_path / ("deep" * 30)))
    assert aget.data("warm", "start", "--idle", 1)["warm"] is True
    wait_until(lambda: not (home / "resident/socket").exists())


def test_another_version_is_left_out_and_then_replaced(aget, site, tmp_path):
    site["/"] = page("Home")
    (tmp_path / "sitecustomize.py").write_text("import aget; aget.__version__ = '0.0.1'")
    old = aget.data("warm", "start", env={"PYTHONPATH": str(tmp_path)})
    assert "Home" in aget(site()).stdout
    status = aget.envelope("warm", "status")
    assert (status["data"]["version"], status["data"]["served"]) == ("0.0.1", 0)
    assert "commands run alone" in status["warnings"][0]
    assert aget.data("warm", "start")["pid"] != old["pid"]
