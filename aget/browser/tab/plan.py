"""Reads and checks a plan. No message quotes a value, which could be a secret."""

import json
import sys
from dataclasses import dataclass, field
from importlib.resources import files
from pathlib import Path
from typing import Any, Literal

from jsonschema import Draft202012Validator, ValidationError

from aget.browser.tab import keys
from aget.envelope import Json
from aget.errors import AgetError, usage_error
from aget.jobs import inputs
from aget.jobs.browse import DEFAULT_ACTION_TIMEOUT_MS
from aget.jobs.css import check_selector

FORMAT = "aget.actions.v1"
MAX_ACTIONS = 50
MAX_KEY_CHARS_SHOWN = 40

_KINDS = {
    "object": "an object",
    "array": "a list",
    "string": "a string",
    "integer": "a whole number",
    "boolean": "true or false",
}


@dataclass(frozen=True, kw_only=True)
class Action:
    """Fields are named after the plan's keys; `number` is the action's place in the plan."""

    number: int
    type: str
    name: str | None = None
    timeout_ms: int | None = None
    selector: str | None = None
    target: str | None = None
    nth: int | None = None
    match: str = "unique"
    sensitive: bool = False
    duration_ms: int | None = None
    load_state: str | None = None
    text: str = field(default="", repr=False)
    value: str | None = None
    label: str | None = None
    index: int | None = None
    option: str | None = None
    submit: bool = False
    checked: bool = True
    key: str = ""
    direction: str = "down"
    url: str = ""
    gone: bool = False
    full_page: bool = True
    confirm: bool = False
    html: bool = False
    screenshot: bool = False
    content_format: Literal["markdown", "html", "text", "json"] = "markdown"

    @property
    def title(self) -> str:
        return f"Action {self.number} ({self.type})"

    @property
    def types_secret(self) -> bool:
        return self.type == "type" and self.sensitive


@dataclass(frozen=True)
class Plan:
    actions: list[Action]
    written: Json = field(repr=False)
    action_timeout_ms: int = DEFAULT_ACTION_TIMEOUT_MS
    navigation_timeout_ms: int | None = None

    def seconds_for(self, action: Action) -> float:
        return (action.timeout_ms or self.action_timeout_ms + (action.duration_ms or 0)) / 1000


def read(path: str | Path) -> Plan:
    if str(path) == "-":
        written = _parse(inputs.decode(sys.stdin.buffer.read(), "standard input"), "Standard input")
    else:
        written = _parse(inputs.read_text(Path(path).expanduser()), str(path))
    schema = json.loads(files("aget.schemas").joinpath("actions.json").read_bytes())
    if errors := list(Draft202012Validator(schema).iter_errors(written)):
        raise _invalid(_explain(min(errors, key=_precedence), written))
    actions = [Action(number=number, **given) for number, given in enumerate(written["actions"])]
    captures = set()
    for action in actions:
        if action.selector:
            check_selector(action.selector, f"{action.title}: selector")
        if action.key:
            keys.spelled(action.key, f"{action.title}: key")
        if action.type == "capture" and action.name:
            # Names that differ only in case are one file on macOS and Windows.
            if action.name.lower() in captures:
                raise _invalid(f"{action.title}: name is taken by an earlier capture.")
            captures.add(action.name.lower())
    return Plan(actions, written, **written.get("defaults", {}))


def _parse(text: str, path: str) -> Any:
    try:
        return json.loads(text, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise _invalid(f"{path} is not valid JSON at {place}: {error.msg}.") from None
    except (ValueError, RecursionError):
        raise _invalid(f"{path} is nested too deeply, or holds too long a number.") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> Json:
    found: Json = {}
    for key, value in pairs:
        if key in found:
            raise _invalid(f"The plan gives {key[:MAX_KEY_CHARS_SHOWN]!r} twice in one object.")
        found[key] = value
    return found


def _invalid(message: str) -> AgetError:
    return usage_error(message, "The manual's page on interact describes plans.")


def _precedence(error: ValidationError) -> tuple[list[str | int], bool]:
    """The earliest action first, and there a misspelt key before the missing one that it causes."""
    return list(error.absolute_path)[:2], error.validator != "additionalProperties"


def _explain(error: ValidationError, written: Any) -> str:
    match list(error.absolute_path):
        case ["actions", int(number), *inner]:
            action = written["actions"][number]
            # Under these rules' branch of the schema, the type is a known one.
            is_typed = "then" in error.absolute_schema_path and isinstance(action, dict)
            subject = f"Action {number} ({action['type']})" if is_typed else f"Action {number}"
        case inner:
            subject = "The plan"
    where = f"{subject}: {'.'.join(map(str, inner))}" if inner else subject
    return f"{where} {_complaint(error)}."


def _complaint(error: ValidationError) -> str:
    rule: Any = error.validator_value
    given: Any = error.instance
    schema: Any = error.schema
    match str(error.validator):
        case "additionalProperties":
            unknown = next(key for key in given if key not in schema["properties"])
            return f"has no key {unknown[:MAX_KEY_CHARS_SHOWN]!r}; it takes {', '.join(schema['properties'])}"
        case "required":
            return f"needs {next(key for key in rule if key not in given)}"
        case "oneOf" if rule[0]["required"] == ["selector"] and len(rule) == 2:
            return (
                "takes selector or target, not both"
                if "selector" in given
                else "needs selector. A target can take its place"
            )
        case "not":
            return f"takes {' or '.join(rule['required'])}, not both"
        case "dependentRequired":
            return next(f"needs {rule[key][0]} for {key}" for key in rule if key in given)
        case "oneOf":
            return f"needs exactly one of {', '.join(choice['required'][0] for choice in rule)}"
        case "anyOf":
            return f"needs {' or '.join(choice['required'][0] for choice in rule)} to be true"
        case "type":
            return f"must be {_KINDS[rule]}"
        case "enum":
            return f"must be one of {', '.join(rule)}"
        case "const":
            return f"must be {json.dumps(rule)}"
        case "minItems" | "maxItems":
            return f"must hold {schema['minItems']} to {schema['maxItems']} entries"
        case "minimum":
            return f"must be at least {rule}"
        case "maximum":
            return f"must be at most {rule}"
        case "pattern" if rule == r"\S":
            return "must not be empty"
        case "minLength":
            return "must not be empty"
        case "maxLength":
            return f"must have at most {rule} characters"
        case _:
            return "may hold only ASCII letters, digits, dots, hyphens and underscores"
