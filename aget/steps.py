"""What to do next, as data. The command line and the MCP server each put it into their own words."""

import shlex
from collections.abc import Mapping
from typing import Any, NamedTuple


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


class NextStep(NamedTuple):
    purpose: str
    """What the command is for, such as "Read on"."""
    command: str
    operands: tuple[str, ...] | list[str] = ()
    options: Mapping[str, Any] = {}
    """By their names in a job. One that is None, False or empty is left out."""

    def given_options(self) -> dict[str, Any]:
        return {name: v for name, v in self.options.items() if v is not None and v is not False and v != []}

    def argv(self) -> list[str]:
        words = ["aget", *self.command.split(), *self.operands]
        for name, value in self.given_options().items():
            for each in value if isinstance(value, list) else [value]:
                words += [flag(name)] if each is True else [flag(name), str(each)]
        return words

    def for_shell(self) -> str:
        return f"{self.purpose}: {shlex.join(self.argv())}"
