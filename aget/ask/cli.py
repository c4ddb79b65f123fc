"""The `get` command."""

import os
import signal
import sys
from typing import Any, NoReturn

import click

from aget import terminal
from aget.ask import commands, config
from aget.ask.command_cache import CommandCache
from aget.ask.display import Display
from aget.ask.endpoint import Endpoint
from aget.ask.question import Question
from aget.ask.safety import Declined
from aget.ask.strength import is_strong
from aget.errors import explain_failure

_SWITCHES = ("cache", "manual-confirm", "double-check", "instance", "hide-process", "vivid")


@click.command(
    "get",
    params=[
        click.Option([f"--{name}/--no-{name}"], default=None, help=config.OPTIONS[name].help)
        for name in _SWITCHES
    ],
    add_help_option=False,
)
@click.argument("question", nargs=-1)
@click.option("--model", metavar="NAME", help=config.OPTIONS["model"].help)
@click.option("--timeout", metavar="SECONDS", help=config.OPTIONS["timeout"].help)
def ask(question: tuple[str, ...], **flags: Any) -> int:
    """Ask this computer a question. A language model writes a shell command, and a sandbox lets it only read.

    \b
    Examples:
      get set url http://localhost:11434/v1 && get set model NAME && get isok
      get "what is using the disk?"
      get "which ports are open?" --instance --no-cache
    """
    if not (text := " ".join(question).strip()):
        raise click.UsageError("Give a question.")
    given = {name.replace("_", "-"): value for name, value in flags.items() if value is not None}
    settings = config.load() | {name: config.parse(name, str(value)) for name, value in given.items()}
    display, endpoint = Display(settings), Endpoint(settings, config.key())
    if not is_strong(settings["model"]):
        display.warn(f"{settings['model']} is not known as a strong model, so check what it says")
    if not settings["cache"] and "cache" not in given:
        display.warn("cache is disabled in config; all cache logic is bypassed")
    cache = CommandCache(settings) if settings["cache"] else None
    return Question(text, settings, endpoint, display).answer(cache, cache_at_once=bool(given.get("cache")))


def help_text() -> str:
    context = click.Context(ask, info_name="get", terminal_width=100)
    formatter = context.make_formatter()
    ask.format_help(context, formatter)
    with formatter.section("Commands"):
        formatter.write_dl(
            [(c.name or "", " ".join((c.help or "").split())) for c in commands.ALL]
            + [("help", "Show this.")]
        )
    with formatter.section("Options of get set (a number can be false, for no limit)"):
        options = [(name, option.help) for name, option in config.OPTIONS.items()]
        formatter.write_dl([("key", "The endpoint's API key; a local server may need none."), *options])
    return formatter.getvalue().rstrip()


def run(argv: list[str]) -> int:
    named = {command.name: command for command in commands.ALL} | {"--version": commands.version_command}
    try:
        if argv and argv[0] in named:
            return int(named[argv[0]].main(argv[1:], f"get {argv[0]}", standalone_mode=False) or 0)
        if argv in ([], ["help"]) or {"--help", "-h"} & set(argv):
            terminal.show(help_text())
            return 0
        return int(ask.main(argv, "get", standalone_mode=False))
    except Declined:
        terminal.tell("Nothing was run.")
        return 0
    except (click.Abort, KeyboardInterrupt):
        return 130
    except click.UsageError as error:
        # Extra words after `set key` are a key that a space has split.
        message = "Give one value." if argv[:2] == ["set", "key"] else error.format_message()
        terminal.tell(f"Error: {message} See get help.")
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except Exception as error:  # The process boundary. A traceback could show the key.
        terminal.tell(
            f"Error: {explain_failure(error).message} {getattr(error, 'retry', None) or ''}".rstrip()
        )
    return 1


def main(argv: list[str] | None = None) -> NoReturn:
    terminal.use_utf8()
    # So that a command's processes and scratch folder go too.
    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), lambda number, _: sys.exit(128 + number))
    sys.exit(run(sys.argv[1:] if argv is None else argv))
