"""Builds option objects from flat arguments: Click values, `-a` strings or Python keywords alike."""

import dataclasses
import json
import types
import typing
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, TypeVar, dataclass_transform

from aget.errors import usage_error

T = TypeVar("T")

_BOOLEANS = dict.fromkeys(("true", "1", "yes", "on"), True) | dict.fromkeys(
    ("false", "0", "no", "off"), False
)


@dataclass_transform(kw_only_default=True, frozen_default=True)
def option_group(cls: type[T]) -> type[T]:
    """A frozen dataclass without the methods that options never use, each of which costs start-up time."""
    return dataclasses.dataclass(cls, frozen=True, kw_only=True, eq=False, repr=False)


def build(cls: type[T], arguments: Mapping[str, Any]) -> T:
    """An options dataclass; its nested groups draw on the same flat arguments."""
    given = {name.replace("-", "_"): value for name, value in arguments.items() if value is not None}
    known = names(cls)
    for name in given:
        if name not in known:
            raise usage_error(f"There is no option {name!r}.", suggestion(name, known))
    options: T = _build(cls, given)
    return options


def names(cls: Any) -> list[str]:
    found = []
    for option in dataclasses.fields(cls):
        found += names(option.type) if dataclasses.is_dataclass(option.type) else [option.name]
    return found


def flatten(options: Any) -> dict[str, Any]:
    """The JSON arguments from which `build` makes these options again."""
    flat: dict[str, Any] = {}
    for option in dataclasses.fields(options):
        value = getattr(options, option.name)
        if dataclasses.is_dataclass(value):
            flat |= flatten(value)
        else:
            flat[option.name] = str(value) if isinstance(value, Path) else value
    return flat


def suggestion(name: str, known: list[str]) -> str:
    import difflib

    return f"The nearest is {difflib.get_close_matches(name, known, n=1, cutoff=0)[0]!r}."


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def check_range(name: str, value: float | None, low: int, high: int | None = None, retry: str = "") -> None:
    if value is not None and not (value >= low and (high is None or value <= high)):
        wanted = f"at least {low}" if high is None else f"between {low} and {high}"
        raise usage_error(f"{flag(name)} must be {wanted}, not {value}.", retry or None)


def to_bool(value: Any) -> bool:
    try:
        return _BOOLEANS[str(value).strip().lower()]
    except KeyError:
        raise ValueError("use true or false") from None


def _build(cls: Any, given: Mapping[str, Any]) -> Any:
    values = {}
    for option in dataclasses.fields(cls):
        if dataclasses.is_dataclass(option.type):
            values[option.name] = _build(option.type, given)
        elif option.name in given:
            try:
                values[option.name] = _convert(option.type, given[option.name])
            except (TypeError, ValueError) as error:
                raise usage_error(f"Bad value for {flag(option.name)}: {error}.") from None
        elif option.default is dataclasses.MISSING:
            raise usage_error(f"The option {option.name!r} is required.")
    return cls(**values)


def _convert(kind: Any, value: Any) -> Any:
    container, members = typing.get_origin(kind), typing.get_args(kind)
    if container in (types.UnionType, typing.Union):
        return _convert(members[0], value)
    if container is Literal:
        if (choice := str(value).strip().lower()) not in members:
            raise ValueError(f"use one of {', '.join(members)}")
        return choice
    if container is tuple:
        if isinstance(value, str):
            # Scrapyd keeps only the first of a repeated argument, so a list travels as JSON.
            value = json.loads(value) if value.lstrip().startswith("[") else [value]
        return tuple(_convert(members[0], member) for member in value)
    if kind is bool:
        return to_bool(value)
    if kind is Path:
        return Path(value).expanduser().absolute()
    return kind(str(value))
