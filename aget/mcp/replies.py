"""The text of the MCP tools' replies: short, bounded, and ending in how to go on."""

import re
import shlex
from collections.abc import Collection

from aget.api import Reply
from aget.envelope import Json, present, to_json
from aget.errors import AgetError
from aget.mcp import size
from aget.outputs.get import NEXT_PAGE
from aget.reading import tokens
from aget.reading.warnings import within_budget
from aget.steps import NextStep
from aget.store.cache import age_notes

MAX_LINE_CHARS = 2000
MAX_WARNINGS = MAX_BEST_ITEMS = 5
_SERVERS_OWN = ("allow_private_content", "brief")
# What the lines under a page's content take, and the line under a list that is cut.
PAGE_NOTES_TOKENS = 90
LIST_NOTE_TOKENS = 12
# The rest of a reply is for the lines around a list.
MAX_LIST_BYTES = 33_000


def for_content(given: Json) -> Json:
    """A tool's arguments, with the part of the budget that a page's content may take."""
    return given | {"max_tokens": max(given["max_tokens"] - PAGE_NOTES_TOKENS, -(-given["max_tokens"] // 2))}


def with_budget(steps: list[NextStep], max_tokens: int) -> list[NextStep]:
    """The next call has the whole budget again."""
    budget = {"max_tokens": max_tokens}
    return [s._replace(options={**s.options, **budget}) if "max_tokens" in s.options else s for s in steps]


def page(content: str, data: Json, where: Json, steps: list[NextStep], warnings: list[str]) -> str:
    """`where` holds the arguments by which `read` finds the page."""
    notes = [to_json(where)]
    if "base" in data:
        notes.append(f"base of links {data['base'][:MAX_LINE_CHARS]}")
    if data.get("final_url", data["url"]) not in (data["url"], data.get("base")):
        notes.append(f"final URL {data['final_url'][:MAX_LINE_CHARS]}")
    onward = [*_age(data), *(f"[{step.purpose}, {call(step, where)}]" for step in steps)]
    return "\n".join(
        [content or "(Nothing here.)", "", f"[{'; '.join(notes)}]", *onward, *_warnings(warnings)]
    )


def failure(error: AgetError) -> str:
    kind = f"{error.code} ({error.reason})" if error.reason else error.code
    onward = f"{error.step.purpose}, {call(error.step)}" if error.step else error.retry or ""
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
    head += f" Their base is {reply.data['base'][:MAX_LINE_CHARS]}" if "base" in reply.data else ""
    notes = [*_age(reply.data["source"]), *_warnings(within_budget(reply.warnings, max_tokens))]
    room = max_tokens - tokens.count("\n".join([head, *notes]))
    return "\n".join([head, bounded(lines, room, offset), *notes])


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
    head = "\n".join(
        [
            to_json({"run": reply.run_id} | reply.data["summary"]),
            *_age(*items),
            "Call search with this run, or read with it and an item's number:",
        ]
    )
    return f"{head}\n{bounded(lines, max_tokens - tokens.count(head), None)}"


def answer(reply: Reply) -> str:
    """Of a crawl with a query."""
    counts = {key: reply.data["summary"][key] for key in ("succeeded", "failed")}
    items = list(dict.fromkeys(match["item"] for match in reply.data["matches"]))
    where = to_json({"run": reply.run_id, **counts, "best_items": items[:MAX_BEST_ITEMS]})
    notes = [f"{where} For more, call search with this run, or read with it and an item."]
    return "\n".join(
        [reply.data["content"], "", *notes, *_age(*reply.data["items"]), *_warnings(reply.warnings)]
    )


def bounded(lines: list[str], max_tokens: int, offset: int | None) -> str:
    """With an offset, which counts characters, the tool can be called again for the rest."""
    text, start = "\n".join(lines), offset or 0
    end = tokens.reach(text, start, max(max_tokens - LIST_NOTE_TOKENS, LIST_NOTE_TOKENS))
    while (needed := size.of(text[start:end])) > MAX_LIST_BYTES:
        end = start + (end - start) * MAX_LIST_BYTES // needed
    if end >= len(text):
        return text[start:]
    if (line_end := text.rfind("\n", start, end + 1)) > start:
        left = text.count("\n", line_end)
        end, resume, rest = line_end, line_end + 1, f"{left} more"
    else:
        end = resume = max(end, start + 1)
        rest = "The line goes on"
    return f"{text[start:end]}\n[{rest}{'' if offset is None else f'; call again with offset {resume}'}]"


def _cause(item: Json) -> str:
    cause = failure(AgetError.from_json(item["error"])) if "error" in item else item["reason"]
    return f"{item['status']}: {cause}"


def _age(*pages: Json) -> list[str]:
    return [f"[{note}]" for note in age_notes(pages, "call again with fresh: true")]


def _warnings(warnings: list[str]) -> list[str]:
    return [f"Warning: {warning}" for warning in warnings[:MAX_WARNINGS]]


def call(step: NextStep, where: Json | None = None) -> str:
    """Only `read` and a next page's `get` are tools and steps alike. Consent is never a parameter."""
    options = {name: value for name, value in step.given_options().items() if name not in _SERVERS_OWN}
    if step.purpose == NEXT_PAGE:
        session = present(session=next(iter(options.get("session", ())), None))
        return f"call get with {to_json({'url': step.operands[0]} | options | session)}"
    if step.command != "read":
        return f"ask the user to run {shlex.join(step.argv())}"
    return f"call read with {to_json((where or {'run': step.operands[0]}) | options)}"
