"""get, batch, map and crawl."""

import sys
from typing import Any

import click

from aget import inputs, urls
from aget.cli import flags
from aget.cli.invocation import Command, current
from aget.cli.progress import progress
from aget.envelope import Json, Result
from aget.errors import usage_error
from aget.jobs.fetch import BatchJob, CrawlJob, GetJob, Job, MapJob
from aget.launch import direct
from aget.runtime.resume import build_job


@click.command("get", cls=Command)
@click.argument("url")
@flags.content
@flags.selectors
@flags.one_page
@flags.fetching
def get_command(**given: Any) -> Result:
    """Fetch one page: an http(s) URL, a file:// path or raw: HTML.

    \b
    Examples:
      aget get https://example.com
      aget get https://example.com --selector main --output page.md
      aget get 'raw:<h1>Hello</h1>' --content-format text
    """
    result = _run(GetJob, given)
    result.notes[:0] = _redirect_note(result.data)
    return result


def _redirect_note(data: Json) -> list[str]:
    """Without it, the login form that an expired session leads to would pass for the page."""
    asked, final = data["url"], data.get("final_url") or ""
    if not urls.is_http(final) or urls.path(asked).rstrip("/") == urls.path(final).rstrip("/"):
        return []
    return [f"Redirected to {urls.redacted(final) if data['sensitive'] else final}"]


@click.command("batch", cls=Command)
@click.argument("urls", nargs=-1)
@click.option("--file", metavar="PATH", help="Read URLs from a file, one a line.")
@flags.switch("--stdin", "Read URLs from standard input.")
@flags.switch("--fail-fast", "Start no more pages after a failure.")
@flags.many_pages
@flags.content
@flags.selectors
@flags.fetching
def batch_command(stdin: bool | None, **given: Any) -> Result:
    """Fetch a list of pages, and write a manifest of what became of each.

    \b
    Examples:
      aget batch https://example.com https://example.org
      aget batch --file urls.txt --concurrency 8 --output-dir pages
    """
    if stdin:
        if given["urls"] or given["file"]:
            raise usage_error("--stdin combines with neither URLs nor --file.", "Give one source.")
        given["urls"] = inputs.url_lines(inputs.decode(sys.stdin.buffer.read(), "standard input"))
    return _run(BatchJob, given)


@click.command("map", cls=Command)
@click.argument("url", required=False)
@click.option("--artifact", metavar="RUN_ID", help="Map a stored page; last is the newest.")
@flags.links
@click.option(
    "--content-type", multiple=True, metavar="TYPE", help="Admit only this type, guessed from the path."
)
@flags.number("--max-links", "Links to keep, 1 to 5000.  [default: 500]")
@flags.choice("--output", "markdown json", "Form of the list.")
@flags.selectors
@flags.fetching
def map_command(**given: Any) -> Result:
    """List the links of one page, without following them.

    \b
    Examples:
      aget map https://example.com/docs/
      aget map --artifact last --any-path --include '*.pdf'
    """
    return _run(MapJob, given)


@click.command("crawl", cls=Command)
@click.argument("url", required=False)
@flags.number("--limit", "Pages to fetch, 1 to 100.  [required]")
@flags.number("--max-depth", "Links to follow from the start page, 0 to 5.  [default: 2]")
@flags.links
@flags.switch("--ignore-robots", "Do not read robots.txt.")
@flags.many_pages
@flags.content
@flags.selectors
@flags.fetching
def crawl_command(**given: Any) -> Result:
    """Fetch a page and, breadth first, the pages in its folder that it leads to.

    \b
    Examples:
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
        result = direct.run(job, on_page, invocation.verbose)
    if given.get("jsonl"):
        result.text, result.notes = "", [result.text]
    return result
