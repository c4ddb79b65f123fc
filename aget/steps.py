"""What to do next, as data, with its wording for a shell and for a model that has MCP tools."""

import json
import shlex
from collections.abc import Mapping
from typing import Any, NamedTuple

NEXT_PAGE = "Next page"
# The MCP server takes these from its own command line, never from a call.
_SERVER_OPTIONS = ("allow_private_content", "brief")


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

    def for_tool(self, where: Mapping[str, Any] | None = None) -> str:
        """A model can read on, and get a next page. Any other command is for the user to run."""
        options = {name: v for name, v in self.given_options().items() if name not in _SERVER_OPTIONS}
        if self.command == "read":
            arguments = {**(where or {"run": self.operands[0]}), **options}
        elif self.purpose == NEXT_PAGE:
            arguments = {"url": self.operands[0], **options}
            if "session" in options:  # The tool takes one session.
                arguments["session"] = options["session"][0]
        else:
            return f"{self.purpose}, ask the user to run {shlex.join(self.argv())}"
        call = json.dumps(arguments, ensure_ascii=False, separators=(",", ":"))
        return f"{self.purpose}, call {self.command} with {call}"
