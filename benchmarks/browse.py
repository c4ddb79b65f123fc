"""Reply tokens of `aget browse` and of Playwright's MCP server, over the same steps of ten tasks.

Usage: browse.py RANKS PLAYWRIGHT_MCP gitea=ORIGIN,STATE django=ORIGIN,STATE

RANKS is as for training/tokens.py. A STATE is a login, as Playwright's storage state. browse_apps.py and
browse_users.py fill the applications.

Neither tool gets a name that its replies have not shown. When the next control or the answer is not in what
it has said of the page, it must look, and that reply counts too. Where a name fits several controls, both take
the first.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from anyio.from_thread import start_blocking_portal
from harness import BIN
from mcp import Client, StdioServerParameters

sys.path.insert(0, str(Path(__file__).parent.parent))
from training.tokens import tokenizer

TASKS = json.loads(Path(__file__).with_name("browse_tasks.json").read_text())
FIELDS, CLICKABLE = "textbox|searchbox|combobox|checkbox", "link|button|generic|group"
FIRST_CANDIDATE = re.compile(r"Give one of: .*?\]\((e\d+)")


def aget(*words: str) -> str:
    done = subprocess.run([BIN / "aget", *words], capture_output=True, text=True, check=False)
    return done.stdout + done.stderr


def by_aget(task: dict, origin: str) -> tuple[bool, list[str]]:
    consent = ["--allow-actions", "--allow-submit", "--allow-private-content", "--session", task["app"]]
    replies = [aget("browse", "open", origin + task["path"], *consent)]

    def shown(words: str) -> bool:
        if not any(words.lower() in reply.lower() for reply in replies):
            replies.append(aget("browse", "look", "--query", words))
        return any(words.lower() in reply.lower() for reply in replies)

    for action, name, *text in task["steps"]:
        if not shown(name):
            return False, [*replies, aget("browse", "close")]
        verb, rest = ("type", [*text, "--submit"]) if action == "search" else (action, text)
        replies.append(aget("browse", verb, name, *rest))
        if first := FIRST_CANDIDATE.search(replies[-1]):
            replies.append(aget("browse", verb, first[1], *rest))
        if "Error:" in replies[-1]:
            return False, [*replies, aget("browse", "close")]
    if task["answer"] not in replies[-1]:
        replies.append(aget("browse", "look", "--query", task["answer"]))
    return task["answer"] in replies[-1], [*replies, aget("browse", "close")]


def by_playwright(task: dict, origin: str, server: StdioServerParameters) -> tuple[bool, list[str]]:
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server)) as client:
        replies = []

        def call(tool: str, **arguments: object) -> str:
            replies.append(portal.call(client.call_tool, f"browser_{tool}", arguments).content[0].text)
            return replies[-1]

        call("navigate", url=origin + task["path"])
        snapshot = ""
        for action, name, *text in task["steps"]:
            roles = CLICKABLE if action == "click" else FIELDS
            if not reference(snapshot, roles, name):
                snapshot = call("snapshot")
            target = reference(snapshot, roles, name)
            if action == "select":
                call("select_option", target=target, values=text)
            elif text:
                call("type", target=target, text=text[0], submit=action == "search")
            else:
                call("click", target=target)
        is_done = task["answer"] in call("snapshot")
        call("close")
    return is_done, replies


def reference(snapshot: str, roles: str, name: str) -> str:
    words = re.escape(name)
    exact, loose = rf'"{words}[:…. ]*"[^\n]*?', rf'"[^"\n]*\b{words}\b[^"\n]*"[^\n]*?'
    patterns = [rf"{exact}\[ref=(\w+)\]", rf"{loose}\[ref=(\w+)\]", rf"\[ref=(\w+)\][^\n]*: {words}$"]
    found = (re.search(rf"- '?(?:{roles}) {pattern}", snapshot, re.MULTILINE) for pattern in patterns)
    return next((match[1] for match in found if match), "")


def main(ranks: str, playwright_mcp: str, *applications: str) -> None:
    encode = tokenizer(Path(ranks)).encode
    apps = {name: rest.split(",") for name, rest in (app.split("=", 1) for app in applications)}
    totals = {"aget": [0, 0], "playwright": [0, 0]}
    with tempfile.TemporaryDirectory() as folder:
        os.environ["AGET_HOME"] = folder
        for name, (_, state) in apps.items():
            aget("session", "import", "file", state, "--name", name, "--allow-domain", "127.0.0.1")
        for task in TASKS:
            origin, state = apps[task["app"]]
            flags = ["--headless", "--isolated", "--no-sandbox", "--storage-state", state]
            flags += ["--executable-path", shutil.which("chromium")]
            server = StdioServerParameters(command=playwright_mcp, args=flags, cwd=folder)
            print(f"{task['task']:60}", end="")
            results = {"aget": by_aget(task, origin), "playwright": by_playwright(task, origin, server)}
            for tool, (is_done, replies) in results.items():
                tokens = sum(len(encode(reply)) for reply in replies)
                totals[tool] = [totals[tool][0] + is_done, totals[tool][1] + tokens]
                print(f"  {tool} {'done  ' if is_done else 'FAILED'} {tokens:6}", end="")
            print(flush=True)
    for tool, (done, tokens) in totals.items():
        print(
            f"{tool:12} {done} of {len(TASKS)} tasks, {tokens} tokens, {tokens / totals['playwright'][1]:.2f}x"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
