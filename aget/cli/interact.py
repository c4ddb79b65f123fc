"""interact."""

from typing import Any

import click

from aget.browser import interact
from aget.cli import flags
from aget.cli.invocation import Command, current
from aget.engine.pool import for_tab
from aget.envelope import Result
from aget.jobs import values
from aget.jobs.acting import InteractJob
from aget.launch.downloads import keep_download


@click.command("interact", cls=Command)
@flags.of(InteractJob)
def interact_command(**given: Any) -> Result:
    """Run a plan of actions on a page, and keep a record of each.

    \b
    Examples:
      aget interact https://example.com/app --actions plan.json --allow-actions
      aget interact current-tab --cdp-port 9222 --actions plan.json \\
        --allow-actions --allow-private-content

    \b
    A plan; "target", a visible name, can stand in place of "selector":
      {"schema_version": "aget.actions.v1", "actions": [
        {"type": "type", "selector": "#name", "text": "oak"},
        {"type": "select", "selector": "#size", "label": "Large"},
        {"type": "click", "selector": "#agree"},
        {"type": "submit", "selector": "form.order", "confirm": true},
        {"type": "wait", "selector": ".result", "match": "first"},
        {"type": "capture", "name": "after", "html": true},
        {"type": "extract", "selector": "main"}]}

    \b
    Other actions are check, press, scroll, back and goto.
    To have a plan written as you go, use aget browse, and end with:
      aget browse close --save-plan plan.json
    """
    job = values.build(InteractJob, given | {"timeout": current().timeout})
    return interact.run(job, lambda: for_tab(job.timeout), keep_download)
