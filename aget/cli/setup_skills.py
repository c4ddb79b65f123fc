"""setup-skills."""

from typing import Any

import click

from aget.cli import flags
from aget.cli.invocation import Command
from aget.envelope import Result
from aget.integrations import skills
from aget.jobs import values


@click.command("setup-skills", cls=Command)
@flags.switch("--all", "The four skills and, with --project-dir, the project's files.")
@flags.switch("--codex", "The skill for Codex.")
@flags.switch("--claude", "The skill for Claude Code.")
@flags.switch("--gemini", "The skill for Gemini CLI.")
@flags.switch("--windsurf", "The skill for Windsurf.")
@flags.switch("--opencode", "A project's OpenCode tools.")
@flags.switch("--cursor", "A project's Cursor rule.")
@flags.switch("--copilot", "A project's GitHub Copilot instructions.")
@click.option("--project-dir", metavar="PATH", help="The project, for the last three.")
@click.option("--codex-home", metavar="PATH", help="[default: CODEX_HOME or ~/.codex]")
@click.option("--claude-home", metavar="PATH", help="[default: ~/.claude]")
@click.option("--gemini-home", metavar="PATH", help="[default: ~/.gemini]")
@click.option("--windsurf-home", metavar="PATH", help="[default: ~/.codeium/windsurf]")
@flags.switch("--dry-run", "List the targets, and write nothing.")
@flags.switch("--force", "Replace what is there, a skill's whole folder included.")
@flags.switch("--copy", "Copy the files (the default).")
@flags.switch("--symlink", "Link to a checkout; only through its install scripts.")
@click.option("--checkout", hidden=True)
def setup_skills_command(**given: Any) -> Result:
    """Teach your coding agents to use aget. With no agent named, it installs the four skills.

    \b
    Examples:
      aget setup-skills --claude
      aget setup-skills --all --project-dir . --force
    """
    flags.exclusive(given, "copy", "symlink")
    return skills.install(values.build(skills.SetupJob, given))
