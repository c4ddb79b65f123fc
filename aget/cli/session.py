"""aget session."""

from typing import Any

import click

from aget.cli import flags, session_import
from aget.cli.invocation import Group, current
from aget.cli.session_login import login_command
from aget.envelope import Result
from aget.jobs import values
from aget.jobs.logins import AuthorizeJob
from aget.logins.imports.domains import AllowedDomains
from aget.sessions import manage


@click.group("session", cls=Group, commands=[session_import.import_command, login_command])
def session_command() -> None:
    """Save and manage logins. A fetch uses one only when --session names it."""


@session_command.command("list")
def list_command() -> Result:
    """List the sessions."""
    return manage.list_names()


@session_command.command()
@click.argument("name")
@flags.switch("--show-secrets", "Print the values of cookies, storage and headers.")
def inspect(name: str, show_secrets: bool | None) -> Result:
    """Show a session's scope and contents, and what has expired."""
    return manage.inspect(name, bool(show_secrets))


@session_command.command()
@click.argument("name")
def delete(name: str) -> Result:
    """Delete a session. The pages fetched with it stay."""
    return manage.delete(name)


@session_command.command()
@click.argument("name")
@click.option("--session", multiple=True, required=True, metavar="NAME", help="A session to join; repeat it.")
def compose(name: str, session: tuple[str, ...]) -> Result:
    """Join sessions into a new one."""
    return manage.compose_new(name, session)


@session_command.command("authorize")
@flags.of(AuthorizeJob)
@session_import.any_browser
@session_import.allow_domain
def authorize_command(**given: Any) -> Result:
    """Import a login from a browser, then fetch a page without and with it.

    \b
    Example:
      aget session authorize work --url https://docs.example.com/account \\
        --browser-profile Default --allow-domain docs.example.com --must-contain Account
    """
    from aget.logins.authorize import authorize

    source, domains = session_import.take_source(given), given.pop("allow_domain")
    check = values.build(AuthorizeJob, given | {"timeout": current().timeout})
    return authorize(check, AllowedDomains.of(domains), source, current().verbose)
