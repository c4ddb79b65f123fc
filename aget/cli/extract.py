"""extract."""

from typing import Any

import click

from aget.cli import flags
from aget.cli.invocation import Command
from aget.envelope import Result
from aget.jobs import values


@click.command("extract", cls=Command)
@click.option("--artifact", metavar="RUN_ID", help="A stored page; last is the newest.")
@flags.manifest(required=False)
@click.option(
    "--field",
    multiple=True,
    type=click.Choice(["headings", "links", "tables", "definitions", "metadata"], case_sensitive=False),
    help="A built-in field; repeat it for several.",
)
@click.option("--schema", metavar="PATH", help="A JSON file of fields, such as CSS selectors.")
@flags.private_content
@flags.choice("--output", "json markdown", "Form of the result.")
def extract_command(**given: Any) -> Result:
    """Take tables, links and other fields from stored pages, with no new fetch.

    \b
    Examples:
      aget extract --artifact last --field tables --field links
      aget extract --manifest docs --schema fields.json
    """
    from aget.query.fields import ExtractJob, extract_fields

    flags.exclusive(given, "artifact", "manifest")
    return extract_fields(values.build(ExtractJob, given))
