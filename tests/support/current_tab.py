"""A Chromium that stands for the user's own, and plans to run in it.

As a program, this runs many small plans over one connection, which saves seconds on each.
"""

import asyncio
import http.client
import itertools
import json
import os
import signal
import subprocess
import sys
import tempfile
from contextlib import closing, suppress
from pathlib import Path

from support.site import wait_until


class UsersChrome:
    def __init__(self, command, profile):
        flags = [
            "--headless",
            "--no-sandbox",
            "--no-first-run",
            "--no-proxy-server",
            "--remote-debugging-port=0",
            "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup",
        ]
        self._command = [
            command,
            *flags,
            "--disable-background-networking",
            f"--user-data-dir={profile}",
            "about:blank",
        ]
        self._port_file = profile / "DevToolsActivePort"

    def __enter__(self):
        # A killed Chromium leaves its socket behind, which must not be taken for aget's.
        self._scratch = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        self.process = subprocess.Popen(
            self._command,
            env=os.environ | {"TMPDIR": self._scratch.name},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        wait_until(lambda: self._port_file.exists() and "\n" in self._port_file.read_text())
        self.port = int(self._port_file.read_text().split()[0])
        wait_until(self.tabs)
        return self

    def __exit__(self, *_):
        os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        self._scratch.cleanup()

    def ask(self, path, method="GET"):
        with closing(http.client.HTTPConnection("127.0.0.1", self.port, timeout=30)) as connection:
            connection.request(method, f"/json/{path}")
            return connection.getresponse().read()

    def tabs(self):
        return {tab["id"]: tab for tab in json.loads(self.ask("list")) if tab["type"] == "page"}

    def open(self, url, title):
        tab = json.loads(self.ask(f"new?{url}", "PUT"))["id"]
        wait_until(lambda: self.tabs()[tab]["title"] == title)
        return tab

    def close_pages(self):
        for tab in self.tabs().values():
            if tab["url"] != "about:blank":
                self.ask(f"close/{tab['id']}")
        wait_until(lambda: {tab["url"] for tab in self.tabs().values()} == {"about:blank"})


class EverydayChrome:
    """Chromium in a window, with remote debugging turned on in its settings. Each connection needs consent."""

    def __init__(self, command, profile, url):
        settings = {"devtools": {"remote_debugging": {"user-enabled": True}}}
        (profile / "Local State").write_text(json.dumps(settings))
        flags = ["--no-sandbox", "--no-first-run", "--no-proxy-server", "--disable-background-networking"]
        self._command = [command, *flags, "--test-type", f"--user-data-dir={profile}", url]
        self._port_file = profile / "DevToolsActivePort"

    def __enter__(self):
        screen = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1100x700x24"]
        self._screen = subprocess.Popen(screen, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
        self._env = os.environ | {"DISPLAY": f":{self._screen.stdout.readline().strip()}"}
        self._process = subprocess.Popen(
            self._command, env=self._env, stderr=subprocess.DEVNULL, start_new_session=True
        )
        wait_until(lambda: self._port_file.exists() and "\n" in self._port_file.read_text())
        self.port = int(self._port_file.read_text().split()[0])
        return self

    def __exit__(self, *_):
        os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        self._screen.terminate()
        self._screen.communicate()

    def answer(self, asking, *, allow):
        """Work the dialog until the process that asks has its answer."""
        # Allow is the last button. How far down it is depends on the fonts.
        heights = itertools.cycle(["316", "290", "342", "264", "368"])
        while True:
            act = ["mousemove", "698", next(heights), *(["click", "1"] if allow else ["key", "Escape"])]
            subprocess.run(["xdotool", *act], env=self._env, check=True)
            with suppress(subprocess.TimeoutExpired):
                return asking.communicate(timeout=0.7)


def write_plan(folder, *actions, **defaults):
    plan = {"schema_version": "aget.actions.v1", "actions": actions} | (
        {"defaults": defaults} if defaults else {}
    )
    (folder / "plan.json").write_text(json.dumps(plan))
    return folder / "plan.json"


def run_cases(chrome, folder, cases):
    """`cases` maps a name to a URL, a list of actions and whether to allow submitting. Gives envelopes."""
    done = subprocess.run(
        [sys.executable, "-m", "support.current_tab", str(chrome.port), folder],
        input=json.dumps(cases),
        capture_output=True,
        text=True,
        timeout=300,
        check=False,
        env=os.environ | {"AGET_HOME": str(folder)},
        cwd=Path(__file__).parents[1],
    )
    assert (done.returncode, done.stderr) == (0, ""), done.stderr
    return json.loads(done.stdout)


async def _run_cases(port, folder, cases):
    from playwright.async_api import async_playwright

    from aget.browser import plan as plans
    from aget.browser.interact import run_plan
    from aget.browser.tab.record import ActionRecord
    from aget.browser.tab.session import TabSession
    from aget.errors import AgetError
    from aget.jobs.acting import InteractJob

    envelopes = {}
    async with async_playwright() as playwright:
        browser = await playwright.chromium.connect_over_cdp(f"http://127.0.0.1:{port}", no_defaults=True)
        page = await browser.contexts[0].new_page()
        for name, (url, actions, allow_submit) in cases.items():
            await page.goto(url)
            path = write_plan(folder, *actions)
            job = InteractJob(source="current-tab", cdp_port=port, actions=path, allow_submit=allow_submit)
            plan = plans.read(path)
            record, failure = ActionRecord(job, plan), None
            try:
                tab = TabSession(job, asyncio.to_thread, record.redaction, record.warnings)
                async with tab.borrowed(page), tab.guarded():
                    await run_plan(tab, plan, record)
            except AgetError as error:
                failure = error
            envelopes[name] = record.finish(failure).envelope("interact", 0)
        await page.close()
    return envelopes


if __name__ == "__main__":
    print(json.dumps(asyncio.run(_run_cases(int(sys.argv[1]), Path(sys.argv[2]), json.load(sys.stdin)))))
