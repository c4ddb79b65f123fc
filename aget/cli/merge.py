"""aget merge."""

from typing import Any

import click

from aget.cli import flags
from aget.cli.invocation import Command, Invocation
from aget.engine.distributed.merge import merge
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
    result = merge(values.build(MergeJob, given))
    if click.get_current_context().ensure_object(Invocation).envelope:
        result.data["items"] = list(result.data["items"])
    return result
