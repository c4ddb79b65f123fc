"""The records of `aget extract`, for people."""

from typing import Any

from aget.envelope import Json, to_json
from aget.extraction import literal
from aget.reading.fields.schema import Field


def describe(url: str, fields: list[Field], values: Json) -> str:
    parts = [f"# {literal.code(url)}"]
    for field in fields:
        parts += [f"## {literal.text(field.name)}", _value(field.type, values[field.name])]
    return "\n\n".join(parts)


def _value(kind: str, value: Any) -> str:
    if value is None or value == []:
        return "Nothing found."
    match kind:
        case "tables":
            return "\n\n".join(map(_table, value))
        case "headings":
            items = [f"h{entry['level']}: {literal.text(entry['text'])}" for entry in value]
        case "links":
            items = [literal.link(entry["text"], entry["url"]) for entry in value]
        case "definitions":
            items = [f"**{literal.text(e['term'])}**: {literal.text(e['definition'])}" for e in value]
        case _:
            # No line of JSON can start with backticks, so none closes the fence.
            return f"```json\n{to_json(value, indent=2)}\n```"
    return "\n".join(f"- {item}" for item in items)


def _table(table: Json) -> str:
    def cell(text: str) -> str:
        return "<br>".join(map(literal.text, text.split("\n"))).replace("|", r"\|")

    rows = [table["headers"], *(row.values() for row in table["rows"])]
    header, *body = ("| " + " | ".join(map(cell, row)) + " |" for row in rows)
    caption = [f"Table: {literal.text(table['caption'])}", ""] if "caption" in table else []
    return "\n".join([*caption, header, "|" + "---|" * len(table["headers"]), *body])
