"""get, batch, map and crawl."""

import sys
from collections.abc import Callable
from typing import Any

import click

from aget import launch, urls
from aget.cli import curl_habits, flags
from aget.cli.invocation import Command, current
from aget.cli.progress import progress
from aget.engine.resume import build_job
from aget.envelope import Json, Result
from aget.errors import usage_error
from aget.jobs import addresses, inputs
from aget.jobs.access_tokens import without_access_token
from aget.jobs.fetch import BatchJob, CrawlJob, GetJob, Job, MapJob

_SHAPE_CONTENT = ("content_format", "full_page", "front_matter", "max_chars", "markdown_converter")
_default_scope: Callable[[Any], Any] = flags.together(
    flags.switch("--same-origin", "Keep to the start page's origin (the default)."),
    flags.switch("--same-path", "Keep to the start page's folder (the default)."),
)


@click.command("get", cls=Command, context_settings={"allow_extra_args": True})
@flags.of(GetJob)
@curl_habits.accepted
def get_command(**given: Any) -> Result:
    """Fetch one page: a URL, a file, raw: HTML, or - for standard input.

    \b
    Examples:
      aget get https://example.com
      aget get https://example.com --selector main --output page.md
      aget get 'raw:<h1>Hello</h1>' --content-format text
    """
    if click.get_current_context().args:
        raise usage_error("get reads one page.", "For several, use aget batch URL URL ...")
    if given["url"] == "-":
        given |= _from_standard_input(given)
    if given["output"] == "-":
        given["output"] = None
    result = _run(GetJob, given)
    result.notes[:0] = _redirect_note(result.data)
    return result


def _from_standard_input(given: Json) -> Json:
    if sys.stdin.isatty():
        raise usage_error("- reads standard input, but nothing is piped in.", "Pipe a page in, or name it.")
    # Here --base is the page's own address.
    based = [f"aget.base_url={given['base']}"] if given["base"] else []
    return {
        "url": addresses.STANDARD_INPUT,
        "base": None,
        "backend_option": (*based, *(given["backend_option"] or ())),
    }


def _redirect_note(data: Json) -> list[str]:
    """Without it, the login form that an expired session leads to would pass for the page."""
    asked, final = data["url"], data.get("final_url") or ""
    if not urls.is_http(final) or urls.path(asked).rstrip("/") == urls.path(final).rstrip("/"):
        return []
    return [f"Redirected to {without_access_token(urls.redacted(final) if data['sensitive'] else final)}"]


@click.command("batch", cls=Command)
@flags.switch("--stdin", "Read URLs from standard input.")
@flags.of(BatchJob)
def batch_command(**given: Any) -> Result:
    """Fetch a list of pages, and write a manifest of what became of each.

    \b
    Examples:
      aget batch https://example.com https://example.org
      aget batch --file urls.txt --concurrency 8 --output-dir pages
    """
    if given["urls"] == ("-",):
        given |= {"urls": (), "stdin": True}
    elif given["file"] == "-":
        given |= {"file": None, "stdin": True}
    if given.pop("stdin"):
        if given["urls"] or given["file"]:
            raise usage_error("--stdin combines with neither URLs nor --file.", "Give one source.")
        from aget.jobs import url_lists

        given["urls"] = url_lists.read(inputs.piped_text(), "standard input")
    return _run(BatchJob, given)


@click.command("map", cls=Command)
@flags.of(MapJob, without=_SHAPE_CONTENT)
@_default_scope
def map_command(**given: Any) -> Result:
    """List the links of one page, without following them.

    \b
    Examples:
      aget map https://example.com/docs/
      aget map --artifact last --any-path --include '*.pdf'
    """
    return _run(MapJob, given)


@click.command("crawl", cls=Command)
@flags.of(CrawlJob, url=False, limit=False)
@_default_scope
def crawl_command(**given: Any) -> Result:
    """Fetch a page and, breadth first, the pages in its folder that it leads to.

    With --query, the most promising links go first, and the reply is the passages that answer it.

    \b
    Examples:
      aget crawl https://example.com/docs/ --limit 40 --query 'delete a folder'
      aget crawl https://example.com/docs/ --limit 25 --output-dir docs
      aget crawl https://example.com/ --limit 100 --exclude '/blog/*'
      aget crawl https://example.com/docs/ --large --limit 5000 --output-dir run --mirror docs
      aget crawl --resume run
    """
    for name, shown in (("url", "argument 'URL'"), ("limit", "option '--limit'")):
        if given[name] is None and not given["resume"]:
            raise click.UsageError(f"Missing {shown}.")
    return _run(CrawlJob, given)


def _run(job_type: type[Job], given: dict[str, Any]) -> Result:
    flags.exclusive(given, "fresh", "cache_policy")
    for part in ("origin", "path"):
        flags.exclusive(given, f"same_{part}", f"any_{part}")
        given.pop(f"same_{part}", None)
    invocation = current()
    if given.get("jsonl") and invocation.envelope:
        raise click.UsageError("--jsonl and --envelope json exclude each other.")
    job = build_job(job_type, given | {"timeout": invocation.given_timeout})
    with progress(invocation) as on_page:
        result = launch.run(job, on_page, invocation.verbose)
    if given.get("jsonl"):
        result.text, result.notes = "", [*result.notes, result.text]
    return result
