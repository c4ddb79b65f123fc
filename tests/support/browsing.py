"""The two ways to browse, behind one call: `do(action, *operands, **options)` gives the reply."""

import contextlib
import io
import json
import os
from typing import NamedTuple

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from aget.cli.main import run
from aget.steps import NextStep
from support.cli import BIN, conforming

_PARAMETERS = {"open": ["url"], "goto": ["url"], "press": ["text", "target"]}


class Answer(NamedTuple):
    text: str
    """Everything that was printed."""
    code: str | None
    """Of the error."""


@contextlib.contextmanager
def by_command_line(*consent):
    """The command runs in this process, which saves its start. The resident process is a real one."""
    opened = set()

    def do(action, *operands, **options):
        words = NextStep("", f"browse {action}", operands, options).argv()[1:]
        if action == "open":
            opened.add(options.get("name"))
            words += ["--allow-actions", *consent]
            words += ["--allow-private-content"] if "session" in options else []
        printed = io.TextIOWrapper(io.BytesIO(), encoding="utf-8", write_through=True)
        with contextlib.redirect_stdout(printed), contextlib.redirect_stderr(printed):
            exit_code = run(["--envelope", "json", *words])
        envelope = conforming(json.loads(text := printed.buffer.getvalue().decode()), "envelope")
        assert (exit_code == 0) is envelope["ok"]
        return Answer(text, envelope.get("error", {}).get("code"))

    try:
        yield do
    finally:
        for name in opened:
            do("close", name=name)


@contextlib.contextmanager
def by_mcp(*consent, sessions=()):
    logins = [word for name in sessions for word in ("--session", name)]
    words = ["mcp", "--allow-local", "--allow-actions", *logins, *map(str, consent)]
    server = StdioServerParameters(command=str(BIN / "aget"), args=words, env=dict(os.environ))
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server)) as client:

        def do(action, *operands, **options):
            given = dict(zip(_PARAMETERS.get(action, ["target", "text"]), operands, strict=False))
            result = portal.call(client.call_tool, "browse", {"action": action, **given, **options})
            text = "\n".join(getattr(block, "text", None) or block.mime_type for block in result.content)
            return Answer(text, text.partition(":")[0].split()[0] if result.is_error else None)

        do.client, do.portal = client, portal
        yield do


def browsing(way, *consent, sessions=()):
    return by_mcp(*consent, sessions=sessions) if way == "mcp" else by_command_line(*consent)
