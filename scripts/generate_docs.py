"""Writes the manual's pages that come from the code. A test checks that they are current."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

import click

from aget.ask.cli import help_text
from aget.cli.main import cli
from aget.jobs.backend import KEYS, Key

DOCS = Path(__file__).parents[1] / "docs"
GLOBAL_FLAGS = ("envelope", "timeout", "quiet", "verbose")
NOTICE = "<!-- Written by scripts/generate_docs.py. -->"


def commands() -> str:
    intro = "`--envelope`, `--timeout`, `--quiet` and `--verbose` go before or after any command."
    return (
        "\n\n".join(
            [NOTICE, "# Commands", intro, *_sections(cli, "aget", None), f"## get\n\n```\n{help_text()}\n```"]
        )
        + "\n"
    )


def _sections(command: click.Command, name: str, parent: click.Context | None) -> Iterator[str]:
    ctx = click.Context(command, parent, name, terminal_width=110, max_content_width=110)
    shared = [param for param in command.params if parent and param.name in GLOBAL_FLAGS]
    everything, command.params = command.params, [param for param in command.params if param not in shared]
    yield f"## {ctx.command_path}\n\n```\n{command.get_help(ctx)}\n```"
    command.params = everything
    if isinstance(command, click.Group):
        for child in command.list_commands(ctx):
            yield from _sections(command.get_command(ctx, child), child, ctx)


def backend_options() -> str:
    parts = [
        NOTICE,
        "# Backend options",
        "```sh\naget get URL --backend-option aget.ignore_images=true --backend-option aget.body_width=80\n```",
        "Booleans are true, 1, yes or on, and false, 0, no or off. Lists are separated by commas, and add up\n"
        "when a key is repeated. A removed link leaves its text. Any key under Browser renders an HTTP(S) page.",
    ]
    for group, entries in groupby(KEYS.items(), key=lambda entry: entry[1].group):
        if group == "No effect":
            body = "These are accepted with a warning: " + ", ".join(f"`{name}`" for name, _ in entries) + "."
        else:
            rows = (f"| `{name}` | {_default(key)} | {key.effect} |" for name, key in entries)
            body = "\n".join(["| Key | Default | Effect |", "|---|---|---|", *rows])
        parts += [f"## {group}", body]
    return "\n\n".join(parts) + "\n"


def _default(key: Key) -> str:
    return "" if key.default in (None, (), "") else f"`{str(key.default).lower()}`"


PAGES = {"commands.md": commands, "backend-options.md": backend_options}

if __name__ == "__main__":
    for name, write in PAGES.items():
        (DOCS / name).write_text(write())
