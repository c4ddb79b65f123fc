"""current-tab."""

from typing import Any

import click

from aget.cli import flags
from aget.cli.invocation import Command, current
from aget.envelope import Result
from aget.jobs import values
from aget.jobs.fetch import CurrentTabJob

_FOR_FETCHING = ("url", "base", "raw", "session", "header", "render", "fresh", "cache_policy", "cache_ttl")


@click.command("current-tab", cls=Command)
@flags.of(CurrentTabJob, without=(*_FOR_FETCHING, "all", "max_pages"))
def current_tab_command(**given: Any) -> Result:
    """Read the visible tab of a Chrome that you started with --remote-debugging-port.

    \b
    Examples:
      aget current-tab --cdp-port 9222 --allow-private-content --output tab.md
    """
    from aget.launch.direct import read_current_tab

    fixed = {"url": "current-tab", "cache_policy": "off", "timeout": current().timeout}
    return read_current_tab(values.build(CurrentTabJob, given | fixed))
