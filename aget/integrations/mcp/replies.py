"""The text of the MCP tools' replies: short, bounded, and ending in how to go on."""

import re
import shlex
from collections.abc import Collection

from aget.api import Reply
from aget.envelope import Json, present, to_json
from aget.errors import AgetError
from aget.items import CHARS_PER_TOKEN
from aget.steps import Step
from aget.store.cache import age_notes

MAX_LINE_CHARS = 2000
MAX_WARNINGS = 5


def page(content: str, data: Json, where: Json, steps: list[Step], warnings: list[str]) -> str:
    """`where` holds the arguments by which `read` finds the page."""
    notes = [to_json(where)]
    if data.get("final_url", data["url"]) != data["url"]:
        notes.append(f"final URL {data['final_url'][:MAX_LINE_CHARS]}")
    onward = [*_age(data), *(f"[{step.purpose}, {_call(step, where)}]" for step in steps)]
    return "\n".join(
        [content or "(Nothing here.)", "", f"[{'; '.join(notes)}]", *onward, *_warnings(warnings)]
    )


def failure(error: AgetError) -> str:
    kind = f"{error.code} ({error.reason})" if error.reason else error.code
    onward = f"{error.step.purpose}, {_call(error.step)}" if error.step else error.retry or ""
    return f"{kind}: {error.message} {onward}".rstrip()


def with_parameters(text: str, names: Collection[str]) -> str:
    """Calls each flag that the text mentions by its parameter's name, if the tool has one."""

    def rename(flag: re.Match[str]) -> str:
        name = flag[1].replace("-", "_")
        # Sessions are allowed by the server's own flag of that name.
        return name if name in names and name != "session" else flag[0]

    return re.sub(r"--([a-z-]+)", rename, text)


def links(reply: Reply, max_tokens: int, offset: int) -> str:
    lines = [f"{link['url']} {link['text'][:100]}".rstrip() for link in reply.data["links"]]
    summary = reply.data["summary"]
    head = f"{summary['emitted']} links in scope, of {summary['discovered']} on the page."
    notes = [*_age(reply.data["source"]), *_warnings(reply.warnings)]
    return "\n".join([head, bounded(lines, max_tokens, offset), *notes])


def manifest(reply: Reply, max_tokens: int) -> str:
    items = sorted(reply.data["items"], key=lambda item: item["status"] != "failed")
    lines = [
        f"{item['index']} {item['url'][:300]} "
        + (
            f"{item.get('title', '')[:80]} ({item['usage']['estimated_tokens']} tokens)"
            + "".join(f" Warning: {warning}" for warning in item.get("warnings", [])[:1])
            if item["status"] == "ok"
            else _cause(item)
        )
        for item in items
    ]
    return "\n".join(
        [
            to_json({"run": reply.run_id} | reply.data["summary"]),
            *_age(*items),
            "Call search with this run, or read with it and an item's number:",
            bounded(lines, max_tokens, None),
        ]
    )


def matches(found: list[Json], max_tokens: int) -> str:
    lines = []
    for match in found:
        where = to_json(present(item=match.get("item"), section=[match["section_id"]]))
        lines.append(f"{where} {match['heading']} {match.get('url', '')}\n  {match['snippet']}")
    return bounded(lines, max_tokens, None) or "No matches."


def bounded(lines: list[str], max_tokens: int, offset: int | None) -> str:
    """With an offset, the tool can be called again for the rest."""
    room, shown = max_tokens * CHARS_PER_TOKEN, list[str]()
    for line in lines[offset or 0 :]:
        if shown and len(line) >= room:
            break
        shown.append(line if len(line) < room else line[:room] + "… (cut: raise max_tokens)")
        room -= len(line) + 1
    if (end := (offset or 0) + len(shown)) < len(lines):
        shown.append(
            f"[{len(lines) - end} more{'' if offset is None else f'; call again with offset {end}'}]"
        )
    return "\n".join(shown)


def _cause(item: Json) -> str:
    cause = failure(AgetError.from_json(item["error"])) if "error" in item else item["reason"]
    return f"{item['status']}: {cause}"


def _age(*pages: Json) -> list[str]:
    return [f"[{note}]" for note in age_notes(pages, "call again with fresh: true")]


def _warnings(warnings: list[str]) -> list[str]:
    return [f"Warning: {warning}" for warning in warnings[:MAX_WARNINGS]]


def _call(step: Step, where: Json | None = None) -> str:
    """Only `read` is a tool and a step alike. Consent is never a parameter."""
    if step.command != "read":
        return f"ask the user to run {shlex.join(step.argv())}"
    options = {name: value for name, value in step.given_options().items() if name != "allow_private_content"}
    return f"call read with {to_json((where or {'run': step.operands[0]}) | options)}"
