"""current-tab."""

from typing import Any

import click

from aget.cli import flags
from aget.cli.invocation import Command, current
from aget.envelope import Result
from aget.jobs import values
from aget.jobs.fetch import GetJob


@click.command("current-tab", cls=Command)
@click.option("--cdp-port", type=int, metavar="PORT", required=True, help="Chrome's debugging port.")
@flags.switch("--allow-private-content", "Consent to reading whatever the tab shows.")
@flags.content
@flags.selectors
@flags.one_page
@flags.screenshot
@flags.backend
def current_tab_command(cdp_port: int, allow_private_content: bool | None, **given: Any) -> Result:
    """Read the visible tab of a Chrome that you started with --remote-debugging-port.

    \b
    Examples:
      aget current-tab --cdp-port 9222 --allow-private-content --output tab.md
    """
    from aget.browser import current_tab

    fixed = {"url": "current-tab", "cache_policy": "off", "timeout": current().timeout}
    return current_tab.run(values.build(GetJob, given | fixed), cdp_port, bool(allow_private_content))
