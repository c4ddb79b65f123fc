"""Builds a job from flat values: Click's, `-a` strings, MCP arguments or Python keywords alike."""

import dataclasses
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

from aget.errors import usage_error
from aget.jobs.declaration import REQUIRED, Option, options_of
from aget.steps import flag

T = TypeVar("T")

_BOOLEANS = dict.fromkeys(("true", "1", "yes", "on"), True) | dict.fromkeys(
    ("false", "0", "no", "off"), False
)


def build(group: type[T], given: Mapping[str, Any]) -> T:
    """Makes a job or a group of options. Nested groups take their values from the same flat mapping."""
    job: T = _assemble(group, checked(options_of(group), given))
    return job


def checked(options: Mapping[str, Option], given: Mapping[str, Any]) -> dict[str, Any]:
    """A value for each of the options, of its type and within its range."""
    given = {name.replace("-", "_"): value for name, value in given.items() if value is not None}
    for name in given:
        if name not in options:
            raise usage_error(f"There is no option {name!r}.", suggestion(name, list(options)))
    values = {name: _value(option, given.get(name)) for name, option in options.items()}
    for name, option in options.items():
        _check_range(option, values[name], values.get("large", False))
    return values


def flatten(group: Any) -> dict[str, Any]:
    """The JSON values from which `build` makes this group again."""
    flat: dict[str, Any] = {}
    for field in dataclasses.fields(group):
        value = getattr(group, field.name)
        if dataclasses.is_dataclass(value):
            flat |= flatten(value)
        else:
            flat[field.name] = [*map(_plain, value)] if isinstance(value, tuple) else _plain(value)
    return flat


def suggestion(name: str, known: list[str]) -> str:
    import difflib

    return f"The nearest is {difflib.get_close_matches(name, known, n=1, cutoff=0)[0]!r}."


def to_bool(value: Any) -> bool:
    try:
        return _BOOLEANS[str(value).strip().lower()]
    except KeyError:
        raise ValueError("use true or false") from None


def _plain(value: Any) -> Any:
    return str(value) if isinstance(value, Path) else value


def _assemble(group: Any, values: Mapping[str, Any]) -> Any:
    return group(
        **{
            field.name: _assemble(field.type, values)
            if dataclasses.is_dataclass(field.type)
            else values[field.name]
            for field in dataclasses.fields(group)
        }
    )


def _value(option: Option, given: Any) -> Any:
    if given is None:
        if option.default is REQUIRED:
            raise usage_error(f"The option {option.name!r} is required.")
        return option.default
    try:
        if not option.is_many:
            return _convert(option, given)
        if isinstance(given, str | Path):
            # Scrapyd keeps only the first of a repeated argument, so a list travels as JSON.
            given = json.loads(str(given)) if str(given).lstrip().startswith("[") else [given]
        return tuple(_convert(option, each) for each in given)
    except (TypeError, ValueError) as error:
        raise usage_error(f"Bad value for {flag(option.name)}: {error}.") from None


def _convert(option: Option, value: Any) -> Any:
    if option.choices:
        if (choice := str(value).strip().lower()) not in option.choices:
            raise ValueError(f"use one of {', '.join(option.choices)}")
        return choice
    if option.kind is bool:
        return to_bool(value)
    if option.kind is Path:
        return Path(value).expanduser().absolute()
    if option.kind is int and isinstance(value, float) and value.is_integer():
        return int(value)  # JSON has one kind of number.
    return option.kind(value if option.kind is dict else str(value))


def _check_range(option: Option, value: Any, is_large: bool) -> None:
    low, high = option.low, option.high or (None if is_large else option.cap)
    if low is None or value is None or (value >= low and (high is None or value <= high)):
        return
    wanted = f"at least {low}" if high is None else f"between {low} and {high}"
    retry = "--large lifts this cap." if option.cap and value > option.cap else None
    raise usage_error(f"{flag(option.name)} must be {wanted}, not {value}.", retry)
