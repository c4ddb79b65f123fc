"""No command speaks to a host that nobody named. A proxy on loopback records every attempt."""

import json
import os
import subprocess
import time
from pathlib import Path

import pytest

from aget.reading.search.semantic import preparation
from support.cli import BIN
from support.proxy import Proxy
from support.site import Handler, Reply, wait_until

PAGE = """<title>Oaks</title><h1>Oaks</h1><p>They grow slowly, and live long.</p><a href="/more">More</a>
<form method="post"><label>Email <input name="email" type="email"></label><input name="street">
<input name="city"><label>Password <input type="password"></label><textarea></textarea></form>"""
# Chrome begins some of its own requests only a while after it starts.
CHROME_SECONDS = 12


class RecordingProxy(Proxy):
    def __init__(self, site):
        super().__init__(site)
        self.asked = set()

    def find(self, host, port):
        self.asked.add(host)
        return super().find(host, port)


@pytest.fixture
def proxy(site):
    with RecordingProxy(site) as running:
        yield running


@pytest.fixture
def run(proxy, tmp_path, short_folder):
    """Libraries keep quiet where a variable such as CI is set, so none is passed on."""
    (tmp_path / "user").mkdir()
    clean = {name: os.environ[name] for name in ("PATH", "AGET_HOME", "AGET_CHROME_COMMAND")}
    clean |= {"HOME": str(tmp_path / "user"), "TMPDIR": str(short_folder), "LANG": "C.UTF-8"}
    clean |= {f"{scheme}_proxy": f"http://{proxy.place}" for scheme in ("http", "https", "all")}

    def command(*words, code=0, stdin="", **variables):
        done = subprocess.run(
            [BIN / "aget", *map(str, words)],
            env=clean | variables,
            cwd=tmp_path,
            input=stdin,
            capture_output=True,
            text=True,
            timeout=180,
        )
        assert done.returncode == code, done.stderr
        return done.stdout + done.stderr * bool(code)

    return command


def test_the_main_commands_reach_only_the_named_host(run, proxy, site, tmp_path):
    site["*"] = PAGE
    answer = {"choices": [{"message": {"content": "Oaks."}, "finish_reason": "stop"}]}
    site["/v1/chat/completions"] = Reply(json.dumps(answer), type="application/json")
    url = f"http://named.test:{site.port}/"
    run("browse", "open", url, "--allow-actions")
    opened = time.monotonic()
    try:
        run("browse", "type", "Email", "a@named.test")
        assert "slowly" in run("get", url, "--render", "always")
        run("batch", url, f"{url}more")
        run("map", url)
        run("crawl", url, "--limit", 2, "--output-dir", "run")
        assert "slowly" in run("search", "--manifest", "run/manifest.json", "--query", "slowly")
        run("doctor")
        run("ask", "set", "url", f"{url}v1")
        assert run("ask", "which trees?") == "Oaks.\n"
        time.sleep(max(0, opened + CHROME_SECONDS - time.monotonic()))
    finally:
        run("browse", "close")
    assert proxy.asked == {"named.test"}


def test_semantic_search_reports_to_nobody(run, proxy, site, tmp_path, monkeypatch):
    monkeypatch.setattr(Handler, "do_HEAD", Handler.do_GET, raising=False)
    get = ["get", "raw:<p>Jobs are retried.</p>", "--query", "attempts", "--semantic"]
    site["*"] = Reply("", 404)
    assert "could not be downloaded" in run(*get, code=1, HF_ENDPOINT=f"http://hub.test:{site.port}")
    assert site.paths
    assert [path for path in site.paths if preparation.ENGLISH.name not in path] == []
    assert proxy.asked == {"hub.test"}
    # ONNX Runtime's uploader waits longer than a test can, but stores its device id at once.
    assert [path for path in Path(tmp_path, "user").rglob("*") if "onnxruntime" in path.name] == []


def test_a_password_typed_in_the_login_window_is_not_checked_with_google(run, proxy, site):
    site[
        "/"
    ] = """<form method="post" action="/in"><input name="email"><input type="password" name="word"></form>
    <script>setTimeout(() => {
      for (const field of document.forms[0]) { field.focus(); document.execCommand("insertText", false, "a1b2c3"); }
      document.forms[0].submit();
    }, 1000)</script>"""
    site["/in"] = "<h1>Welcome</h1>"
    run("session", "login", "start", "work", "--url", site("/"), "--headless")
    try:
        wait_until(lambda: "/in" in site.paths)
        time.sleep(3)
    finally:
        run("session", "login", "cancel", "work")
    assert proxy.asked == {site.host}
