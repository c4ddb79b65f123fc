"""aget merge."""

from typing import Any

import click

from aget.cli import flags
from aget.cli.invocation import Command
from aget.distributed.merge import merge
from aget.envelope import Result
from aget.jobs import values
from aget.jobs.fetch import MergeJob


@click.command("merge", cls=Command)
@flags.of(MergeJob)
def merge_command(**given: Any) -> Result:
    """Join the output folders of a --redis job's workers into one manifest.

    \b
    Examples:
      aget merge worker-1 worker-2 --output-dir site
    """
    return merge(values.build(MergeJob, given))
