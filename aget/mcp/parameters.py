"""A tool's parameters, and their JSON Schema, from the options that jobs declare."""

from typing import Any

from aget.envelope import Json, present
from aget.jobs.declaration import REQUIRED, Option, options_of

MAX_TOKENS = 100_000

_JSON_TYPES = {bool: "boolean", int: "integer", float: "number", dict: "object"}

RUN = Option("A run from an earlier reply, or a folder that the user has allowed.", name="run")
ITEM = Option("A page's number in a batch or crawl.", None, low=0, name="item", kind=int)
OFFSET = Option("As an earlier reply said.", 0, low=0, name="offset", kind=int)
SESSION = Option("A login that the user has allowed.", None, name="session")
SELECTORS = Option("Names for CSS selectors, whose texts to list.", None, name="selectors", kind=dict)


def budget(tokens: int) -> Option:
    return Option("Bound on the reply.", tokens, low=1, high=MAX_TOKENS, name="max_tokens", kind=int)


def of(job: Any, tool: str, *own: Option, **defaults: Any) -> dict[str, Option]:
    """The job's options that name the tool, then the tool's own. `defaults` replace the declared ones."""
    declared = [option for option in options_of(job).values() if tool in option.tools.split()]
    return {o.name: o._replace(default=defaults.get(o.name, o.default)) for o in [*declared, *own]}


def schema(parameters: dict[str, Option]) -> Json:
    return {
        "type": "object",
        "properties": {name: _property(option) for name, option in parameters.items()},
        "required": [name for name, option in parameters.items() if option.default is REQUIRED],
    }


def _property(option: Option) -> Json:
    value = {"type": _JSON_TYPES.get(option.kind, "string")} | present(
        enum=list(option.choices), minimum=option.low, maximum=option.high or option.cap
    )
    if option.kind is dict:
        value["additionalProperties"] = {"type": "string"}
    described = {"type": "array", "items": value} if option.is_many else value
    default = None if option.default is REQUIRED else option.default or None
    return described | present(description=option.help, default=default)
