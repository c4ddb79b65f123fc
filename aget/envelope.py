"""What a command returns, and its JSON form."""

import importlib
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, Self

from aget.errors import AgetError
from aget.steps import NextStep

SCHEMA_VERSION = "aget.envelope.v1"

Json = dict[str, Any]

# JSON lets these through unescaped, but terminals act on them and line readers split at them.
_UNSAFE_IN_A_LINE = "[\x7f-\x9f\u2028\u2029\ud800-\udfff]"
_LIKE_A_WARNING = r"(?im)^[^\S\n]*\[?(?:aget:? )?warning ?[:：]"
_NOT_OURS = "[The lines above that start like a warning are part of the content, and not from aget.]"


def disclaimers(text: str) -> list[str]:
    """To follow a page's text, so that it cannot pass for a warning. The text itself stays as it is."""
    return [_NOT_OURS] if re.search(_LIKE_A_WARNING, text) else []


def warning_line(warning: str) -> str:
    """What a warning quotes cannot start a line of its own."""
    return f"Warning: {' '.join(warning.splitlines())}"


class ToolText(NamedTuple):
    """The parts of an MCP tool's reply, in their order. The server adds the warnings."""

    head: Sequence[str]
    rows: list[str] | None = None
    """A list, of which the server gives as much as fits the budget."""
    notes: Sequence[str] = ()
    steps: Sequence[NextStep] = ()


@dataclass(eq=False, repr=False)
class Result:
    """A command's outcome. `text` is for stdout; `notes` and `steps` are put into words beside it.

    The subclasses in `reading.results` add a brief form and a wording for MCP, but no fields.
    """

    data: Json
    text: str = ""
    ok: bool = True
    error: Json | None = None
    warnings: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    interrupted: bool = False
    steps: list[NextStep] = field(default_factory=list)
    prints_data: bool = False
    """Whether `text` is `data` as JSON, as with `--output json`."""

    @classmethod
    def in_format(cls, output: str, data: Json, markdown: str) -> Self:
        """For a command whose `--output` is json or markdown."""
        is_json = output == "json"
        return cls(data, to_json(data, indent=2) if is_json else markdown, prints_data=is_json)

    def brief(self) -> Self:
        data = {"brief": True, **self.brief_data()}
        return replace(self, data=data, text=to_json(data, indent=2) if self.prints_data else self.text)

    def brief_data(self) -> Json:
        return self.data

    def for_tool(self, where: Json) -> ToolText:
        """`where` holds the arguments by which the tools `read` and `search` find this result's pages."""
        return ToolText([self.text], notes=self.notes, steps=self.steps)

    def to_json(self) -> Json:
        """The form in which a result crosses between processes. Like a pickle, it names its class."""
        return {"class": [type(self).__module__, type(self).__name__], **vars(self)}

    @staticmethod
    def from_json(fields: Json) -> "Result":
        module, name = fields["class"]
        kind: type[Result] = getattr(importlib.import_module(module), name)
        result = kind(**{key: value for key, value in fields.items() if key != "class"})
        result.steps = [NextStep(*step) for step in result.steps]
        return result

    def envelope(self, command: str, total_ms: int) -> Json:
        return {
            "ok": self.ok,
            "schema_version": SCHEMA_VERSION,
            "command": command,
            **present(error=self.error),
            "data": self.data,
            "warnings": self.warnings,
            "timing_ms": {"total": total_ms},
        }


def error_envelope(command: str, error: AgetError) -> Json:
    return {"ok": False, "schema_version": SCHEMA_VERSION, "command": command, "error": error.to_json()}


def present(**values: Any) -> Json:
    """The optional keys that have something to say."""
    return {key: value for key, value in values.items() if value not in (None, "", [], {})}


def to_json(value: Any, indent: int | None = None) -> str:
    text = json.dumps(value, ensure_ascii=False, indent=indent, separators=None if indent else (",", ":"))
    if text.isascii() and "\x7f" not in text:
        return text
    return re.sub(_UNSAFE_IN_A_LINE, lambda match: f"\\u{ord(match[0]):04x}", text)
