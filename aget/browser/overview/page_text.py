"""The open page as get would give it: its text, its picture, and whether it stands in for another."""

import time
from collections.abc import Awaitable, Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from aget.browser.dom import read_dom
from aget.browser.settle import settle
from aget.browser.tab import reading
from aget.browser.tab.record import ActionRecord
from aget.browser.tab.tabs import ActionTab
from aget.envelope import Result
from aget.errors import AgetError, io_error
from aget.extraction.document import Document
from aget.extraction.doubt import Doubt
from aget.extraction.extract import extract
from aget.html import obstacles, tree
from aget.jobs import values
from aget.jobs.browse import OpenJob, ReadPageJob
from aget.jobs.content import ContentOptions
from aget.reading import formatting, omitted
from aget.reading.results import OpenPageResult
from aget.reading.selection import FullPage
from aget.steps import NextStep
from aget.store import files

# Calls a function with its arguments, away from the event loop.
Offload = Callable[..., Awaitable[Any]]

READING_SHARE = 0.3


def obstacle_in(markup: str) -> Doubt | None:
    return obstacles.find(tree.parse(markup))


async def read(
    tab: ActionTab, job: ReadPageJob, opened: OpenJob, audit: ActionRecord, offload: Offload
) -> Result:
    options, redaction, warnings = job.content, audit.redaction, []
    if options.wait_for_selector or options.backend.scan_full_page or options.backend.wait_for_images:
        deadline = time.monotonic() + opened.timeout * (1 - READING_SHARE)
        warnings += await settle(tab.page, tab.traffic, options, deadline)
    dom = await read_dom(tab.page, options.backend)
    markup = await offload(reading.scrubbed, dom.html, redaction) if redaction.secrets else dom.html
    source = reading.source_of(tab.page, markup, audit)
    document: Document = await offload(extract, source, options)
    text = reading.scrub_again(document.content, options.content_format, redaction)
    parts = [
        part._replace(label=redaction.scrub(part.label), markdown=redaction.scrub(part.markdown))
        for part in document.omitted
    ]
    page = FullPage(
        audit.run_id, source.base_url, text, options.content_format, document.anchors, False, parts
    )
    asked = replace(job.reading, max_tokens=job.reading.max_tokens or opened.max_tokens)
    try:
        view = formatting.view_of(page, source.base_url, asked, job.display)
    except AgetError as error:
        raise AgetError(
            error.kind, error.message, _here(error.step, job) if error.step else error.retry
        ) from None
    steps = [view.step] if view.step else []
    if not asked.section and not asked.offset:
        steps += omitted.step_to_read(
            omitted.describe(parts, document.tokens_per_byte), audit.run_id, False, job.reading.max_tokens
        )
    steps = [_here(step, job) for step in steps]
    described = view.described | {"next_command": steps[0].argv() if view.step else None}
    data = {
        "content": view.text,
        "reading": described,
        **formatting.base_entry(source.base_url, job.display, text),
    }
    return OpenPageResult(
        data, view.text, warnings=[*warnings, *dom.warnings, *document.warnings], steps=steps
    )


def _here(step: NextStep, job: ReadPageJob) -> NextStep:
    """A step for a stored page, as one for the open page."""
    usual = values.flatten(ContentOptions())
    content = {name: value for name, value in values.flatten(job.content).items() if value != usual[name]}
    return NextStep(
        step.purpose, "browse read", (), {**step.options, **content, **job.display.step_options()}
    )


def picture(kept: Path, output: Path | None) -> Result:
    if output:
        try:
            files.write_users_bytes(output, [kept.read_bytes()])
        except OSError as error:
            raise io_error(error) from None
    path = str((output or kept).absolute())
    return Result({"path": path, "media_type": "image/png"}, path)
