"""extract."""

from typing import Any

import click

from aget.cli import flags
from aget.cli.invocation import Command
from aget.envelope import Result
from aget.jobs import values
from aget.jobs.query import ExtractJob


@click.command("extract", cls=Command)
@flags.of(ExtractJob)
def extract_command(**given: Any) -> Result:
    """Take tables, links and other fields from stored pages, with no new fetch.

    \b
    Examples:
      aget extract --artifact last --field tables --field links
      aget extract --manifest docs --schema fields.json
    """
    from aget.reading.fields.command import extract_fields

    flags.exclusive(given, "artifact", "manifest")
    return extract_fields(values.build(ExtractJob, given))
