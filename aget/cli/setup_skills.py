"""setup-skills."""

from typing import Any

import click

from aget.cli import flags
from aget.cli.invocation import Command
from aget.envelope import Result
from aget.integrations import skills
from aget.jobs import values


@click.command("setup-skills", cls=Command)
@flags.of(skills.SetupJob)
def setup_skills_command(**given: Any) -> Result:
    """Teach your coding agents to use aget. With no agent named, it installs the four skills.

    \b
    Examples:
      aget setup-skills --claude
      aget setup-skills --all --project-dir . --force
      aget setup-skills --codex --remove
    """
    flags.exclusive(given, "copy", "symlink")
    return skills.set_up(values.build(skills.SetupJob, given))
