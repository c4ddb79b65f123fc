"""aget ask."""

import click


@click.command("ask", add_help_option=False, context_settings={"ignore_unknown_options": True})
@click.argument("arguments", nargs=-1, type=click.UNPROCESSED)
def ask_command(arguments: tuple[str, ...]) -> None:
    """The same as the separate get program: see aget ask help."""
    from aget.ask.cli import main

    main(list(arguments))
