"""aget artifacts."""

import click

from aget.cli import flags
from aget.cli.invocation import Group
from aget.envelope import Json, Result
from aget.errors import usage_error
from aget.jobs import units
from aget.store import artifacts


@click.group("artifacts", cls=Group)
def artifacts_command() -> None:
    """List, inspect and delete the runs under AGET_HOME. Files of --output and --output-dir stay."""


@artifacts_command.command("list")
def list_command() -> Result:
    """List the runs, newest first."""
    data = artifacts.list_runs()
    lines = [f"{_line(run)}  ({units.duration(run['age_seconds'])} ago)" for run in data["runs"]]
    total = f"Runs: {data['summary']['count']}, {units.size(data['summary']['total_size_bytes'])}."
    return Result(data, "\n".join([*lines, total]))


@artifacts_command.command()
@click.argument("run_id")
def inspect(run_id: str) -> Result:
    """Show a run's source and files."""
    data = artifacts.inspect(run_id)
    return Result(
        data, "\n".join([_line(data), *(f"  {file['kind']}: {file['path']}" for file in data["files"])])
    )


@artifacts_command.command()
@click.argument("run_id")
@flags.switch("--yes", "Confirm the deletion.")
def delete(run_id: str, yes: bool | None) -> Result:
    """Delete one run."""
    data = artifacts.delete(run_id, confirmed=bool(yes))
    return Result(data, f"Deleted {run_id}, freeing {units.size(data['freed_bytes'])}.")


@artifacts_command.command()
@click.option("--older-than", metavar="DURATION", help="Select runs older than this, such as 12h or 30d.")
@flags.number("--keep-last", "Shield the newest N runs. Alone, it selects the rest.")
@click.option("--max-bytes", metavar="SIZE", help="Select the oldest runs until the rest fit, such as 500MB.")
@flags.switch("--dry-run", "Only show what would go (the default).")
@flags.switch("--yes", "Delete the selected runs.")
def prune(
    older_than: str | None,
    keep_last: int | None,
    max_bytes: str | None,
    dry_run: bool | None,
    yes: bool | None,
) -> Result:
    """Delete old runs.

    \b
    Examples:
      aget artifacts prune --older-than 30d
      aget artifacts prune --max-bytes 500MB --keep-last 10 --yes
    """
    if dry_run and yes:
        raise usage_error("--dry-run and --yes exclude each other.", "Give one of them.")
    rules = artifacts.PruneRules(
        older_than=None if older_than is None else units.parse_duration(older_than),
        keep_last=keep_last,
        max_bytes=None if max_bytes is None else units.parse_size(max_bytes),
    )
    data = artifacts.prune(rules, dry_run=not yes)
    amount = f"{len(data['would_delete'])} ({units.size(data['would_free_bytes'])})"
    outcome = f"Runs deleted: {amount}." if yes else f"Runs selected: {amount}. Add --yes to delete them."
    return Result(data, "\n".join([*data["would_delete"], outcome]))


def _line(run: Json) -> str:
    state = "damaged" if not run["metadata"]["valid"] else "ok" if run["ok"] else "failed"
    private = ", private" if run["sensitive"] else ""
    return f"{run['run_id']}  {state}{private}  {units.size(run['size_bytes'])}  {run['source']['url'] or ''}"
