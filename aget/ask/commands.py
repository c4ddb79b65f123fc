"""get's commands, other than a question."""

import re
import sys

import click

from aget import __version__
from aget.ask import command_cache, config, log, prompts, sandbox
from aget.ask.display import Display
from aget.ask.endpoint import Endpoint
from aget.ask.masking.masker import mask_plainly
from aget.errors import AgetError, Code
from aget.jobs import units
from aget.terminal import show

PROBE_TOKENS = 32
CORE_WORDS = ("rm", "mv", "dd", "mkfs", "chmod", "kill", "shutdown")
ABOUT = {
    "name": "get",
    "version": __version__,
    "author": "The aget authors",
    "intro": "Ask this computer a question, and get the answer from a command that cannot change it.",
    "license": "MIT",
    "github": "None is published; get comes with aget-cli.",
}


@click.command("set", context_settings={"ignore_unknown_options": True})
@click.argument("option")
@click.argument("value", required=False)
def set_command(option: str, value: str | None) -> None:
    """Set an option or, with no value, reset it. `get set key -` reads the key from standard input."""
    name = option.strip().lower().replace("_", "-")
    if name == "key":
        config.change_key(sys.stdin.readline() if value == "-" else value or "")
    else:
        config.change(name, value)
    settings = config.load()
    display, pattern = Display(settings), settings["command-pattern"]
    if name == "command-pattern" and not pattern:
        display.warn("the forbidden-command pattern is off", always=True)
    elif name == "command-pattern" and (
        missed := [w for w in CORE_WORDS if not re.search(pattern, f"{w} x", re.I)]
    ):
        display.warn(f"this pattern lets dangerous commands through: {', '.join(missed)}", always=True)
    elif name == "external-display" and settings[name] and not settings["vivid"]:
        display.warn("external-display has no effect while vivid is false", always=True)
    elif name == "sandbox" and not settings[name]:
        display.warn("commands can now change this computer", always=True)
    show(_line(name, settings))


@click.command(
    "config",
    params=[click.Option([f"--{name}"], is_flag=True, hidden=True) for name in ("key", *config.OPTIONS)],
)
@click.option("--reset", is_flag=True, help="Restore every default, and remove the key.")
def config_command(reset: bool, **wanted: bool) -> None:
    """Show the options, or with --OPTION just that one."""
    if reset:
        config.reset()
        show("The options are reset, and the key is removed.")
        return
    settings, names = config.load(), ["key", *config.OPTIONS]
    for name in [name for name in names if wanted[name.replace("-", "_")]] or names:
        show(_line(name, settings))


@click.command("cache")
@click.option("--clean", is_flag=True, help="Remove every entry.")
@click.option("--unset", metavar="QUESTION", help="Remove this question's entries.")
def cache_command(clean: bool, unset: str | None) -> None:
    """Show or clear the cache."""
    settings = config.load()
    held = command_cache.CommandCache(settings)
    if clean or unset is not None:
        show(f"Entries removed: {held.remove(None if clean or unset is None else mask_plainly(unset))}")
        return
    strategies = [entry.strategy for entry in held.entries.values()]
    show(f"cache: {'enabled' if settings['cache'] else 'disabled'}\nentries: {len(strategies)}")
    show("\n".join(f"  {strategy}: {strategies.count(strategy)}" for strategy in command_cache.STRATEGIES))
    show(f"{_line('cache-expiry', settings)}\n{_line('cache-max-entries', settings)}")
    show(f"file: {command_cache.path()}")


@click.command("log")
@click.option("--clean", is_flag=True, help="Remove every entry.")
def log_command(clean: bool) -> None:
    """Show the log's state, or clear it."""
    settings, count = config.load(), len(log.entries())
    if clean:
        log.clean()
        show(f"Entries removed: {count}")
        return
    size = units.size(log.path().stat().st_size if log.path().exists() else 0)
    show(f"log: {'enabled' if settings['log'] else 'disabled'}\n{_line('log-max-entries', settings)}")
    show(f"entries: {count}\nfile: {log.path()}\nsize: {size}")


@click.command(
    "get",
    params=[click.Option([f"--{name}"], is_flag=True) for name in ("intro", "version", "license", "github")],
)
def about_command(**wanted: bool) -> None:
    """Show what get is."""
    show(
        "\n".join([ABOUT[name] for name in wanted if wanted[name]] or [f"{k}: {v}" for k, v in ABOUT.items()])
    )


@click.command("version")
def version_command() -> None:
    """Show the version."""
    show(__version__)


@click.command("isok")
def isok_command() -> None:
    """Check the sandbox and the endpoint."""
    settings = config.load()
    try:
        in_force = sandbox.find(settings["allow-network"]).name if settings["sandbox"] else "off"
    except sandbox.Unavailable as reason:
        in_force = f"none ({reason})"
    show(
        "\n".join(
            [
                f"sandbox: {in_force}",
                *(_line(name, settings) for name in ("allow-network", "key", "url", "model")),
            ]
        )
    )
    reply = Endpoint(settings, config.key()).complete(
        prompts.PROBE, [{"role": "user", "content": prompts.PROBE}], PROBE_TOKENS
    )
    if not reply:
        show("The model spent the probe's few tokens on thinking, but it is there.")
    elif not re.search(r"\bok(?:ay)?\b", reply, re.IGNORECASE):
        message = f"The endpoint works, but the model replied {reply[:100]!r} when asked for ok."
        raise AgetError(Code.BACKEND_UNAVAILABLE, message, "Try a stronger model.")
    show("ok")


def _line(name: str, settings: config.Settings) -> str:
    if name == "key":
        return f"key: {'set' if (config.folder() / 'key').exists() else 'not set'}"
    value = settings[name]
    shown = value if isinstance(value, str) else str(value or False).lower()
    return f"{name}: {shown}" + (" (default: built-in)" if value == config.DEFAULT_PATTERN else "")


ALL = (set_command, config_command, cache_command, log_command, about_command, version_command, isok_command)
