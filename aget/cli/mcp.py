"""aget mcp."""

from pathlib import Path

import click

from aget.cli import flags
from aget.cli.invocation import Command, current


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
def mcp_command(
    session: tuple[str, ...], allow_files: tuple[Path, ...], allow_private_content: bool | None
) -> None:
    """Serve get, read, map, batch, crawl, search and extract over the Model Context Protocol.

    \b
    Examples:
      aget mcp
      aget mcp --session workdocs --allow-files ~/manuals
    """
    from aget.integrations.mcp.consent import Consent
    from aget.integrations.mcp.server import serve
    from aget.sessions import store

    for name in session:
        store.load(name)
    serve(Consent(session, allow_files, bool(allow_private_content)), current().timeout)
