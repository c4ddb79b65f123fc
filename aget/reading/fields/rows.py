"""The records of `aget extract` as CSV or JSON Lines."""

import csv
import io
import re
from typing import Any

from aget import terminal
from aget.envelope import Json, to_json
from aget.extraction import cells
from aget.reading.fields.schema import Field
from aget.reading.fields.tables import distinct

_JSON_STRING = re.compile(r'"((?:[^"\\]|\\.)*)"')
_BETWEEN_SEPARATORS = re.compile(r"[^,;]+")


def rows_of(fields: list[Field], pages: list[tuple[str, Json]], names_page: bool) -> list[Json]:
    """A single field that is a list gives a row for each entry. Otherwise a page is one row."""
    found = [(url, row) for url, values in pages for row in _of_page(fields, values)]
    return _with_origin("page_url", found) if names_page else [row for _, row in found]


def _of_page(fields: list[Field], values: Json) -> list[Json]:
    field, value = fields[0], values[fields[0].name]
    if len(fields) > 1 or not isinstance(value, list | None):
        return [values]
    if field.type == "tables" and value:
        found = [(number, row) for number, table in enumerate(value, start=1) for row in table["rows"]]
        return _with_origin("table", found) if len(value) > 1 else value[0]["rows"]
    return [entry if isinstance(entry, dict) else {field.name: entry} for entry in value or ()]


def _with_origin(name: str, rows: list[tuple[Any, Json]]) -> list[Json]:
    """Says in a first column where each row is from."""
    name = distinct([*_keys([row for _, row in rows]), name])[-1]
    return [{name: origin, **row} for origin, row in rows]


def _keys(rows: list[Json]) -> list[str]:
    return list(dict.fromkeys(key for row in rows for key in row))


def as_csv(rows: list[Json]) -> str:
    keys, file = _keys(rows), io.StringIO()
    writer = csv.writer(file, quoting=cells.QUOTING, lineterminator="\n")
    writer.writerows([map(_cell, keys), *([_cell(row.get(key)) for key in keys] for row in rows)])
    return file.getvalue().removesuffix("\n")


def _cell(value: Any) -> Any:
    if isinstance(value, list | dict | bool):
        value = to_json(value)
    # Printing drops control characters, which would uncover a formula behind one.
    return cells.as_text(terminal.harmless(value)) if isinstance(value, str) else value


def as_jsonl(rows: list[Json]) -> str:
    """A spreadsheet would split a line at its commas, so a formula's sign is escaped. No value changes."""

    def escaped(piece: re.Match[str]) -> str:
        if cells.as_text(text := piece[0]) == text:
            return text
        sign = len(text) - len(text.lstrip())
        return f"{text[:sign]}\\u{ord(text[sign]):04x}{text[sign + 1 :]}"

    def guarded(string: re.Match[str]) -> str:
        return f'"{_BETWEEN_SEPARATORS.sub(escaped, string[1])}"'

    return "\n".join(_JSON_STRING.sub(guarded, to_json(row)) for row in rows)
