"""Flags that several commands share. Their defaults and ranges belong to `aget.options`."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from aget.jobs.backend import split

F = TypeVar("F", bound=Callable[..., Any])


def together(*flags: Callable[[F], F]) -> Callable[[F], F]:
    def add(function: F) -> F:
        for flag in reversed(flags):
            function = flag(function)
        return function

    return add


class OutputForm(click.Choice[str]):
    """`--output` names a file in other commands, so people give it one here too."""

    def get_invalid_choice_message(self, value: Any, ctx: click.Context | None) -> str:
        return f"{super().get_invalid_choice_message(value, ctx)} To write a file, redirect with > FILE."


def choice(name: str, choices: str, help: str) -> Callable[[F], F]:
    """A flag with fixed values, of which the first is the default."""
    values = choices.split()
    kind = OutputForm if name == "--output" else click.Choice
    return click.option(name, type=kind(values, case_sensitive=False), help=f"{help}  [default: {values[0]}]")


def number(name: str, help: str, **more: Any) -> Callable[[F], F]:
    return click.option(name, type=int, metavar="N", help=help, **more)


def switch(name: str, help: str) -> Callable[[F], F]:
    return click.option(name, is_flag=True, default=None, help=help)


def exclusive(given: dict[str, Any], *names: str) -> None:
    if sum(bool(given.get(name)) for name in names) > 1:
        flags = " and ".join("--" + name.replace("_", "-") for name in names)
        raise click.UsageError(f"{flags} exclude each other.")


def _backend_form(ctx: click.Context, param: click.Parameter, options: tuple[str, ...]) -> tuple[str, ...]:
    try:
        for option in options:
            split(option)
    except ValueError as error:
        raise click.BadParameter(f"{error}.") from None
    return options


def manifest(required: bool) -> Callable[[F], F]:
    help = "A batch or crawl: its manifest, its folder or its run id."
    return click.option("--manifest", metavar="PATH", required=required, callback=_run_folder, help=help)


def _run_folder(ctx: click.Context, param: click.Parameter, given: str | None) -> str | None:
    from aget.store import runs

    if (
        given
        and given.startswith("run-")
        and given.endswith(("-batch", "-crawl"))
        and not Path(given).exists()
    ):
        return str(runs.find(given))
    return given


backend: Callable[[Any], Any] = click.option(
    "--backend-option",
    multiple=True,
    metavar="aget.KEY=VALUE",
    callback=_backend_form,
    help="A finer setting; the manual lists them.",
)
session: Callable[[Any], Any] = click.option(
    "--session", multiple=True, metavar="NAME", help="Use this saved login; repeat it to join several."
)
screenshot: Callable[[Any], Any] = switch("--capture-screenshot", "Write screenshot.png of a rendered page.")
selectors: Callable[[Any], Any] = together(
    click.option("--selector", metavar="CSS", help="Keep only what matches."),
    click.option("--exclude-selector", metavar="CSS", help="Remove what matches."),
    click.option("--wait-for-selector", metavar="CSS", help="The page is ready once this matches."),
)
content: Callable[[Any], Any] = together(
    choice("--content-format", "markdown html text json", "Form of the content."),
    switch("--full-page", "Keep navigation and footers too."),
    switch("--front-matter", "Put title, URL and dates above the Markdown, as YAML."),
    number("--max-chars", "Keep the first N characters."),
)
fetching: Callable[[Any], Any] = together(
    session,
    choice("--render", "auto always never", "When to use a browser."),
    screenshot,
    switch("--fresh", "Same as --cache-policy refresh."),
    choice("--cache-policy", "auto refresh off", "Use, renew or bypass the cache."),
    click.option(
        "--cache-ttl", type=int, metavar="SECONDS", help="Age at which an entry is stale.  [default: 86400]"
    ),
    backend,
)
private_content: Callable[[Any], Any] = switch("--allow-private-content", "Consent to showing private pages.")
reading: Callable[[Any], Any] = together(
    switch("--outline", "Give the headings, with section ids and sizes."),
    click.option(
        "--section",
        multiple=True,
        metavar="ID",
        help="Give this section; fragment is the one that the URL names.",
    ),
    click.option("--query", metavar="TEXT", help="Give the parts that match best."),
    number("--max-tokens", "Give at most about N tokens."),
    number("--offset", "Read on from here, as an earlier reply said."),
)
one_page: Callable[[Any], Any] = together(
    reading,
    click.option("--output", metavar="PATH", help="Write the content to this file."),
    choice(
        "--inline-content",
        "auto always never",
        "Put the content in the envelope; auto leaves out private pages.",
    ),
    switch("--capture-trace", "Write debug-trace.json."),
)
output_dir: Callable[[Any], Any] = click.option(
    "--output-dir", metavar="PATH", help="Write the manifest and the pages here."
)
mirror: Callable[[Any], Any] = click.option(
    "--mirror", metavar="DIR", help="Also write a tree of Markdown files, named after the URLs."
)
many_pages: Callable[[Any], Any] = together(
    output_dir,
    number("--concurrency", "Requests at a time, 1 to 8.  [default: 2; 8 with --large]"),
    switch("--large", "Lift the caps on pages, depth and concurrency, and throttle by the site's speed."),
    click.option("--delay", type=float, metavar="SECONDS", help="A fixed pause between requests to a host."),
    click.option("--resume", metavar="DIR", help="Go on with the run in this folder."),
    switch("--retry-failed", "With --resume, try the failed pages again."),
    click.option("--since", metavar="MANIFEST", help="Compare with this earlier run."),
    mirror,
    switch("--jsonl", "Print a line of JSON for each page."),
    click.option("--redis", metavar="URL", help="Share the job with other workers through this Redis."),
    click.option("--job", metavar="NAME", help="The name of the shared job."),
)
links: Callable[[Any], Any] = together(
    switch("--same-origin", "Keep to the start page's origin (the default)."),
    switch("--any-origin", "Admit other origins."),
    switch("--same-path", "Keep to the start page's folder (the default)."),
    switch("--any-path", "Admit other folders."),
    click.option(
        "--allow-domain", multiple=True, metavar="DOMAIN", help="Admit this host and its subdomains."
    ),
    click.option("--include", multiple=True, metavar="PATTERN", help="Admit only URLs that match."),
    click.option("--exclude", multiple=True, metavar="PATTERN", help="Refuse URLs that match."),
    switch("--sitemap", "Also take URLs from the site's sitemaps and llms.txt."),
)
