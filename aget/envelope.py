"""What a command returns, and its JSON form."""

import importlib
import json
import re
from dataclasses import dataclass, field
from typing import Any

from aget.errors import AgetError
from aget.steps import NextStep

SCHEMA_VERSION = "aget.envelope.v1"

Json = dict[str, Any]

# JSON lets these through unescaped, but terminals act on them and line readers split at them.
_UNSAFE_IN_A_LINE = re.compile("[\x7f-\x9f\u2028\u2029\ud800-\udfff]")


@dataclass(eq=False, repr=False)
class Result:
    """A command's outcome. `text` is for stdout; `notes` and `steps` are put into words beside it."""

    data: Json
    text: str = ""
    ok: bool = True
    error: Json | None = None
    warnings: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    interrupted: bool = False
    steps: list[NextStep] = field(default_factory=list)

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
    return _UNSAFE_IN_A_LINE.sub(lambda match: f"\\u{ord(match[0]):04x}", text)
