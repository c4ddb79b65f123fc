"""aget session login."""

from typing import Any

import click

from aget.cli import flags
from aget.cli.invocation import Group
from aget.envelope import Result
from aget.jobs import values
from aget.jobs.logins import LoginJob


@click.group("login", cls=Group)
def login_command() -> None:
    """Log in by hand, in a Chrome window that aget opens."""


@login_command.command()
@flags.of(LoginJob)
def start(**given: Any) -> Result:
    """Open the window, and return at once.

    \b
    Example:
      aget session login start work --url https://docs.example.com/login
      aget session login finish work
    """
    from aget.logins import login

    return login.start(values.build(LoginJob, given))


@login_command.command()
@click.argument("name")
@click.option(
    "--allow-domain", multiple=True, metavar="DOMAIN", help="Keep this parent domain's cookies too."
)
def finish(name: str, allow_domain: tuple[str, ...]) -> Result:
    """Save the login, and close the window."""
    from aget.logins import login

    return login.finish(name, allow_domain)


@login_command.command()
@click.argument("name")
def cancel(name: str) -> Result:
    """Close the window, and save nothing."""
    from aget.logins import login

    return login.cancel(name)
