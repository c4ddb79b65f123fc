"""read, search, search-page and bundle."""

from typing import Any

import click

from aget.cli import flags
from aget.cli.invocation import Command
from aget.envelope import Result
from aget.jobs import values

_searching = flags.together(
    click.option("--query", metavar="TEXT", required=True, help="Words or identifiers to look for."),
    flags.number("--max-results", "Matches to give, 1 to 50.  [default: 8]"),
    flags.number("--context-chars", "Length of a snippet, 1 to 2000.  [default: 240]"),
    flags.private_content,
    flags.choice("--output", "markdown json", "Form of the list."),
)


@click.command("read", cls=Command)
@click.argument("run_id")
@flags.reading
@flags.private_content
def read_command(**given: Any) -> Result:
    """Read a stored page: a run id, last, or the folder of an item of a batch or crawl.

    \b
    Examples:
      aget read last --outline
      aget read last --section section-4 --max-tokens 1000
    """
    from aget.query.stored_page import ReadJob, read_stored

    return read_stored(values.build(ReadJob, given))


@click.command("search", cls=Command)
@flags.manifest(required=True)
@_searching
def search_command(**given: Any) -> Result:
    """Rank the sections of all pages of a batch or crawl.

    \b
    Examples:
      aget search --manifest docs --query 'connection timeout'
    """
    return _search(given)


@click.command("search-page", cls=Command)
@click.option("--artifact", metavar="RUN_ID", required=True, help="A stored page; last is the newest.")
@_searching
def search_page_command(**given: Any) -> Result:
    """Rank the sections of one stored page.

    \b
    Examples:
      aget search-page --artifact last --query 'install'
    """
    return _search(given)


@click.command("bundle", cls=Command)
@flags.manifest(required=True)
@flags.choice("--format", "markdown llms-txt", "All pages with a table of contents, or only an index.")
@click.option("--output", metavar="PATH", help="Write the bundle to this file.")
@flags.number("--max-tokens", "Stop at about N tokens.")
@flags.number("--first-item", "Start at the item with this index.")
@flags.private_content
def bundle_command(**given: Any) -> Result:
    """Join the pages of a batch or crawl into one file.

    \b
    Examples:
      aget bundle --manifest docs --output docs.md --max-tokens 50000
      aget bundle --manifest docs --format llms-txt --output llms.txt
    """
    from aget.query.bundle import BundleJob, bundle

    return bundle(values.build(BundleJob, given))


def _search(given: dict[str, Any]) -> Result:
    from aget.query.search import SearchJob, search

    return search(values.build(SearchJob, given))
