"""A call's arguments, as real clients and models send them."""

import difflib
from typing import Any

from aget.envelope import Json
from aget.errors import usage_error
from aget.jobs import values
from aget.jobs.declaration import Option, options_of
from aget.jobs.fetch import BatchJob, CrawlJob, GetJob

# Gemini CLI adds the first to a call, and n8n the others. The model cannot leave them out.
CLIENTS_OWN = ("wait_for_previous", "toolCallId", "sessionId", "chatInput", "action", "tool")
MISSPELT_LIKENESS = 0.75
MAX_NAME_CHARS, MAX_NAMED = 80, 5


def read_arguments(tool: str, parameters: dict[str, Option], sent: Json) -> tuple[Json, list[str]]:
    """A checked value for each parameter, and a warning if the call holds more than those."""
    given = {name: value for name, value in sent.items() if not _is_blank(value)}
    unknown = [name[:MAX_NAME_CHARS] for name in given if name not in parameters and name not in CLIENTS_OWN]
    takes = f"It takes {', '.join(parameters)}."
    for name in unknown:
        if _was_meant_for_aget(name, parameters):
            raise usage_error(f"{tool} has no {name!r}.", takes)
    warnings = [f"Ignored {', '.join(map(repr, unknown[:MAX_NAMED]))}, unknown to {tool}. {takes}"]
    known = {name: value for name, value in given.items() if name in parameters}
    return values.checked(parameters, known), warnings if unknown else []


def _is_blank(value: Any) -> bool:
    """Some models fill in every parameter, and leave those that they do not want empty."""
    if isinstance(value, list):
        return all(each in (None, "") for each in value)
    return value in (None, "", {})


def _was_meant_for_aget(name: str, parameters: dict[str, Option]) -> bool:
    """A misspelt parameter, or a flag that this tool lacks. Ignoring it would give a wrong reply."""
    plain = name.lower().strip("-").replace("-", "_")
    is_flag = any(plain in options_of(job) for job in (GetJob, BatchJob, CrawlJob))
    return is_flag or bool(difflib.get_close_matches(plain, parameters, cutoff=MISSPELT_LIKENESS))
