"""The fields that `aget extract` is asked for: built-in names, schema files and inline entries."""

import json
import re
from collections.abc import Iterable, Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple

from aget.envelope import Json
from aget.errors import usage_error
from aget.jobs import inputs
from aget.jobs.css import check_selector

MAX_REASON_CHARS = 200
MAX_DEPTH = 8

_EXAMPLE = 'A schema looks like {"fields": [{"name": "title", "type": "selector", "selector": "h1"}]}.'
_TYPES_BY_KEY = {
    "selector": ("selector",),
    "attribute": ("selector",),
    "multiple": ("selector",),
    "fields": ("selector",),
    "path": ("json", "metadata"),
}
_ATTRIBUTE_NAME = re.compile(r"[^\s{}\x00-\x1f\ud800-\udfff]+")


class Field(NamedTuple):
    name: str
    type: str
    selector: str | None = None
    attribute: str | None = None
    multiple: bool | None = None
    path: str | None = None
    fields: tuple[Any, ...] = ()
    """Nested fields, which are taken from each match."""

    def to_json(self) -> Json:
        own = self._asdict() | {"fields": [field.to_json() for field in self.fields] or None}
        return {key: value for key, value in own.items() if value is not None}


def gather(built_in: Iterable[str], schema: Path | None, inline: Sequence[str]) -> list[Field]:
    fields = [Field(name, name) for name in built_in]
    if schema:
        fields += _read(_parse(inputs.read_text(schema), str(schema)), str(schema))
    if inline:
        fields += _read({"fields": [_parse(entry, "An inline field") for entry in inline]}, "The field list")
    if not fields:
        raise usage_error(
            "There is nothing to extract.", "Give --field, or --schema with at least one field."
        )
    return _distinct(fields)


def _distinct(fields: list[Field]) -> list[Field]:
    by_name: dict[str, Field] = {}
    for field in fields:
        if by_name.setdefault(field.name, field) != field:
            raise usage_error(f"Two fields are named {field.name!r}.", "Rename one of them.")
    return list(by_name.values())


def _parse(text: str, origin: str) -> Any:
    def without_repeats(pairs: list[tuple[str, Any]]) -> Json:
        members: Json = {}
        for key, value in pairs:
            if members.setdefault(key, value) != value:
                raise usage_error(f"{origin} gives {key!r} twice in one object.", "Keep one of them.")
        return members

    try:
        return json.loads(text, object_pairs_hook=without_repeats)
    except (ValueError, RecursionError) as error:
        raise usage_error(f"{origin} is not JSON: {error}.", _EXAMPLE) from None


def _read(schema: Any, origin: str) -> list[Field]:
    from jsonschema import Draft202012Validator

    rules = json.loads(files("aget.schemas").joinpath("fields.json").read_bytes())
    if _depth(schema) > MAX_DEPTH:
        raise usage_error(f"{origin} nests its fields more than {MAX_DEPTH} deep.", _EXAMPLE)
    if error := next(Draft202012Validator(rules).iter_errors(schema), None):
        # The message starts with the value, which may be the whole file.
        raise usage_error(f"{origin}, at {error.json_path}: {error.message[-MAX_REASON_CHARS:]}.", _EXAMPLE)
    return list(map(_field, schema["fields"]))


def _depth(schema: Any) -> int:
    level, depth = [schema], 0
    while level := [
        inner
        for each in level
        if isinstance(each, dict) and isinstance(each.get("fields"), list)
        for inner in each["fields"]
    ]:
        depth += 1
    return depth


def _field(entry: Json) -> Field:
    given = {key: value for key, value in entry.items() if key in Field._fields}
    inner = _distinct(list(map(_field, entry.get("fields", ()))))
    if any(field.type != "selector" for field in inner) or (inner and entry.get("attribute")):
        message = f"The field {entry['name']!r} has fields of its own, which take the place of its attribute."
        raise usage_error(message, "Give each of them the type selector, and give it no attribute.")
    return _checked(Field(**given)._replace(fields=tuple(inner)))


def _checked(field: Field) -> Field:
    for key, types in _TYPES_BY_KEY.items():
        if getattr(field, key) and field.type not in types:
            message = f"The field {field.name!r} has {key!r}, which a {field.type} field does not use."
            raise usage_error(message, f"Remove it, or use the type {types[0]}.")
    if field.type == "selector":
        check_selector(field.selector or "", f"The selector of the field {field.name!r}")
    if field.attribute and not _ATTRIBUTE_NAME.fullmatch(field.attribute.removeprefix("attr:")):
        raise usage_error(
            f"{field.attribute!r} names no attribute.", "Use text, html or a name such as href."
        )
    return field
