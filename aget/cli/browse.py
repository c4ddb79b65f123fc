"""aget browse. The resident process holds the browsers, and these commands speak to it."""

import os
import re
from pathlib import Path
from typing import Any

import click

from aget import terminal
from aget.cli import flags
from aget.cli.invocation import Group, current
from aget.envelope import Json, Result
from aget.errors import AgetError
from aget.jobs import values
from aget.jobs.browse import COMMANDS, MAX_MILLISECONDS, ActionJob, CloseJob, OpenJob, UploadJob, operands_of
from aget.jobs.declaration import options_of
from aget.resident import client
from aget.resident.client import BROWSER_IDLE_SECONDS, DEFAULT_BROWSER
from aget.resident.connection import SocketChannel
from aget.steps import NextStep


class InOrder(Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@click.group("browse", cls=InOrder)
def browse_command() -> None:
    """Look at a page, act, and look again. The browser stays open between commands.

    A target is a reference from a reply, a control's visible name or label, or css=SELECTOR. An action
    replies with what changed.

    \b
    Examples:
      aget browse open https://example.com/issues --allow-actions
      aget browse type 'Search' 'deadlock' --submit
      aget browse click e12
      aget browse read --query 'workaround' --max-tokens 500
      aget browse close
    """


def _checked_name(ctx: click.Context, param: click.Parameter, name: str) -> str:
    if not re.fullmatch(r"\w[\w.-]{0,63}", name):
        raise click.BadParameter("use up to 64 letters, digits, dots and dashes.")
    return name


_name = click.option(
    "--name",
    default=DEFAULT_BROWSER,
    metavar="NAME",
    callback=_checked_name,
    help="Which browser, when several are open.",
)
# Agents add --brief to every command, so all accept it, though only `read` has a brief form.
_brief = click.option("--brief", is_flag=True, hidden=True, expose_value=False)


@browse_command.command("open")
@flags.of(OpenJob)
@_name
@_brief
@click.option(
    "--idle",
    type=click.IntRange(min=1),
    default=BROWSER_IDLE_SECONDS,
    metavar="SECONDS",
    help=f"Close after this long without a command. Default: {BROWSER_IDLE_SECONDS}.",
)
def open_browser(name: str, idle: int, **given: Any) -> Result:
    """Open a page in a new browser, or attach to your tab.

    Consent is given here, and holds until the browser closes.
    """
    arguments = values.flatten(values.build(OpenJob, given | {"timeout": current().timeout}))
    browser = {"name": name, "arguments": arguments, "inherited": client.inherited(), "idle_seconds": idle}
    return _result(client.reach_or_start(), {"do": "open", "browser": browser}, name)


def _add_command(action: str, job: type) -> None:
    def run(name: str, **given: Any) -> Result:
        if (
            issubclass(job, ActionJob)
            and given["timeout_ms"] is None
            and (seconds := current().given_timeout)
        ):
            given["timeout_ms"] = min(seconds * 1000, MAX_MILLISECONDS)
        if job is UploadJob and os.path.lexists(given["file"]):  # Any other starts at the upload folder.
            given["file"] = str(Path(given["file"]).absolute())
        arguments = values.flatten(values.build(job, given))
        if not (connection := _reach()):
            raise client.not_open(name, [])
        return _result(
            connection, {"do": "step", "name": name, "action": action, "arguments": arguments}, name
        )

    declared = options_of(job)
    operands = [
        f"{declared[name].metavar or name.upper()}: {declared[name].help}" for name in operands_of(job)
    ]
    help = "\n\n".join([job.__doc__ or "", *operands])
    shared = [_name] if "brief" in options_of(job) else [_name, _brief]
    settings = {"ignore_unknown_options": action == "drag"}  # An offset such as -16,0 is no option.
    command = browse_command.command(action, help=help, context_settings=settings)
    command(flags.together(flags.of(job), *shared)(run))


for _action, _job in (*COMMANDS.items(), ("close", CloseJob)):
    _add_command(_action, _job)


@browse_command.command("list")
@_brief
def list_browsers() -> Result:
    """List the open browsers."""
    browsers = client.ask(connection, {"do": "list"})["browsers"] if (connection := _reach()) else []
    rows = [f"{browser['name']}  {browser['url']}" for browser in browsers]
    return Result({"browsers": browsers}, "\n".join(rows) or "No browser is open.")


def _reach() -> SocketChannel | None:
    if not (reached := client.reach()):
        return None
    connection, is_same = reached
    if not is_same:
        client.refuse_if_holding(connection)
    return connection if is_same else None


def _result(connection: SocketChannel, request: Json, name: str) -> Result:
    """Sends a request, and adds --name to the suggested commands, since a browser does not know its name."""

    def named(step: NextStep) -> NextStep:
        needs_name = name != DEFAULT_BROWSER and step.command.startswith("browse ")
        return step._replace(options={**step.options, "name": name}) if needs_name else step

    reply = client.exchange(connection, request)
    if "trace" in reply and current().verbose:
        terminal.tell(reply["trace"])
    try:
        result = Result.from_json(client.checked(reply)["result"])
    except AgetError as error:
        raise AgetError(error.kind, error.message, named(error.step)) if error.step else error from None
    result.steps = list(map(named, result.steps))
    if result.data.get("reading", {}).get("next_command"):
        result.data["reading"]["next_command"] = result.steps[0].argv()
    return result
