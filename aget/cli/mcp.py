"""aget mcp."""

from pathlib import Path
from typing import Any

import click

from aget.cli import flags
from aget.cli.invocation import Command, current
from aget.jobs import values
from aget.jobs.showing import Showing


@click.command("mcp", cls=Command)
@click.option("--session", multiple=True, metavar="NAME", help="Let the model use this saved login.")
@click.option(
    "--allow-files",
    multiple=True,
    metavar="FOLDER",
    type=click.Path(exists=True, path_type=Path),
    help="Let the model read files and stored crawls in this folder.",
)
@flags.switch("--allow-private-content", "Let the model read every private run.")
@flags.switch("--semantic", "Match every query by meaning too, with a small local model.")
@flags.of(Showing)
def mcp_command(
    session: tuple[str, ...],
    allow_files: tuple[Path, ...],
    allow_private_content: bool | None,
    semantic: bool | None,
    **showing: Any,
) -> None:
    """Serve get, read, map, batch, crawl, search and extract over the Model Context Protocol.

    \b
    Examples:
      aget mcp --brief
      aget mcp --session workdocs --allow-files ~/manuals
    """
    from aget.integrations.mcp.consent import Consent
    from aget.integrations.mcp.server import serve
    from aget.query.semantic import loaded_model
    from aget.sessions import store

    if semantic:
        loaded_model()
    for name in session:
        store.load(name)
    serve(
        Consent(session, allow_files, bool(allow_private_content)),
        current().timeout,
        values.build(Showing, showing),
        bool(semantic),
    )
