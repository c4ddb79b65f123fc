"""How an option is declared. Flags, spider arguments, keywords and MCP parameters all come from this."""

import dataclasses
import functools
import types
import typing
from typing import Any, Literal, NamedTuple, TypeVar, dataclass_transform

T = TypeVar("T")

REQUIRED: Any = dataclasses.MISSING

# How the command line takes an option. "elsewhere" is a global flag, or nothing at all.
Form = Literal["flag", "operand", "hidden", "elsewhere"]


class Option(NamedTuple):
    help: str
    default: Any = REQUIRED
    metavar: str | None = None
    low: int | None = None
    high: int | None = None
    cap: int | None = None
    """An upper bound that `--large` lifts."""
    shown_default: str | None = None
    """For a default that depends on something else."""
    tools: str = ""
    """The MCP tools that take it, separated by spaces."""
    form: Form = "flag"
    in_page_key: bool = True
    """False for an option of `PageOptions` that may differ between two jobs that use one stored page."""
    # The attributes below are filled in from the field's name and type.
    name: str = ""
    kind: Any = str
    choices: tuple[str, ...] = ()
    is_many: bool = False

    def described(self) -> str:
        """The help, with the range and the default."""
        top = self.cap or self.high
        notes = [f"{self.low} to {top}"] if top else []
        if self.default is REQUIRED:
            notes.append("required")
        elif shown := self.shown_default or (self.kind is not bool and self.default):
            notes.append(f"default: {shown}")
        return f"{self.help}  [{'; '.join(notes)}]".strip() if notes else self.help


def option(help: str, *, default: Any = REQUIRED, **more: Any) -> Any:
    """A field of an `option_group`. `more` takes the other attributes of `Option`."""
    return dataclasses.field(default=default, metadata={Option: Option(help, default, **more)})


@dataclass_transform(kw_only_default=True, frozen_default=True, field_specifiers=(option,))
def option_group(cls: type[T]) -> type[T]:
    """A frozen dataclass whose fields are options, or further groups.

    All groups share their methods. Generating them for each would add 20 ms to every call of aget.
    """
    cls.__doc__ = cls.__doc__ or cls.__name__
    group = dataclasses.dataclass(cls, init=False, kw_only=True, eq=False, repr=False, match_args=False)
    for name, method in (("__init__", _initialise), ("__setattr__", _refuse_change)):
        setattr(group, name, method)
    return group


def _initialise(self: Any, **values: Any) -> None:
    defaults = {f.name: f.default for f in dataclasses.fields(self) if f.default is not REQUIRED}
    vars(self).update(defaults | values)
    if hasattr(self, "__post_init__"):
        self.__post_init__()


def _refuse_change(self: Any, name: str, value: Any) -> None:
    raise dataclasses.FrozenInstanceError(name)


def options_of(group: Any) -> dict[str, Option]:
    """A group's options, with those of nested groups. Its own come before those that it inherits."""
    found: dict[str, Option] = {}
    for field in sorted(dataclasses.fields(group), key=lambda field: field.name not in group.__annotations__):
        found |= (
            options_of(field.type) if dataclasses.is_dataclass(field.type) else {field.name: _read(field)}
        )
    return found


@functools.cache
def _read(field: dataclasses.Field[Any]) -> Option:
    kind: Any = field.type
    if typing.get_origin(kind) in (types.UnionType, typing.Union):
        kind = typing.get_args(kind)[0]
    if is_many := typing.get_origin(kind) is tuple:
        kind = typing.get_args(kind)[0]
    choices = typing.get_args(kind) if typing.get_origin(kind) is Literal else ()
    declared: Option = field.metadata[Option]
    return declared._replace(name=field.name, kind=str if choices else kind, choices=choices, is_many=is_many)
