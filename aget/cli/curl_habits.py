"""Flags that people bring from curl. Some ask for what aget does anyway, and some for what it never does."""

from collections.abc import Callable
from typing import Any

import click

from aget.cli import flags
from aget.errors import usage_error


def _only_read(ctx: click.Context, param: click.Parameter, given: tuple[str, ...]) -> None:
    if any(param.name != "request" or method.upper() != "GET" for method in given):
        retry = "Leave out -X and any data. To fill in a form, use aget browse."
        raise usage_error("aget only reads: it sends GET requests, with no body.", retry)


def _hidden(*names: str, **settings: Any) -> Callable[[Any], Any]:
    return click.option(*names, hidden=True, expose_value=False, **settings)


accepted: Callable[[Any], Any] = flags.together(
    _hidden("-X", "--request", multiple=True, callback=_only_read),
    _hidden(
        "-d", "--data", "--data-raw", "--data-binary", "-F", "--form", multiple=True, callback=_only_read
    ),
    _hidden("-L", "-s", "-S", "-f", "--location", "--silent", "--compressed", is_flag=True),
)
