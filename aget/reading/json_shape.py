"""`--outline` of JSON: each path once, with its type and size."""

from collections.abc import Iterator
from typing import Any

from aget.documents.data.json_values import Number, below, dump, shown
from aget.extraction import tokens

MAX_LEVELS = 6
# An object with more keys than this, whose values are alike, is summarised as a list.
MAX_KEYS = 40
MAX_KEYS_LISTED = 200
MAX_EXAMPLE_CHARS = 40
SAMPLE_CHARS = 20_000

_TYPES = {dict: "object", list: "array", str: "string", Number: "number", bool: "boolean", type(None): "null"}


def shape(pointer: str, values: list[Any], among: int = 1, level: int = 0) -> Iterator[str]:
    """`values` are all that lie at the path, in `among` parents."""
    objects = [value for value in values if isinstance(value, dict)]
    arrays = [value for value in values if isinstance(value, list)]
    items = [item for array in arrays for item in array]
    fields: dict[str, list[Any]] = {}
    for key, value in (pair for each in objects for pair in each.items()):
        fields.setdefault(key, []).append(value)
    facts = [" or ".join(dict.fromkeys(_TYPES[type(value)] for value in values))]
    facts += [f"{len(items)} items{' in all' * (len(arrays) > 1)}"] if arrays else []
    facts += [f"{len(fields)} keys"] if objects else []
    facts += [f"in {len(values)} of {among}"] if len(values) < among else []
    if is_map := len(fields) > MAX_KEYS and _are_alike([each[0] for each in fields.values()]):
        facts.append(f"such as {_example(next(iter(fields)))}")
        items += [value for each in fields.values() for value in each]
    if plain := [value for value in values if isinstance(value, str) and value]:
        facts.append(f"{'such as ' * (len(values) > 1)}{_example(plain[0])}")
    yield f"- {shown(pointer)}: {', '.join(facts)} ({size_of(dump(values)[1:-1])} tokens)"
    if level == MAX_LEVELS:
        return
    if items:
        yield from shape(f"{pointer}/*", items, level=level + 1)
    if not is_map:
        for key in list(fields)[:MAX_KEYS_LISTED]:
            yield from shape(below(pointer, key), fields[key], len(objects), level + 1)
        if len(fields) > MAX_KEYS_LISTED:
            yield f"- {shown(pointer)}: {len(fields) - MAX_KEYS_LISTED} more keys"


def size_of(text: str) -> int:
    """Estimated from the start of the data, since the rest is much the same."""
    sample = text[:SAMPLE_CHARS]
    return tokens.count(sample) * len(text) // max(1, len(sample))


def _are_alike(values: list[Any]) -> bool:
    """A wide record has fields of several types."""
    kinds = {type(value) for value in values}
    return len(kinds) == 1 and (kinds <= {dict, list} or len(values) > MAX_KEYS_LISTED)


def _example(value: str) -> str:
    return dump(value if len(value) <= MAX_EXAMPLE_CHARS else value[:MAX_EXAMPLE_CHARS] + "…")
