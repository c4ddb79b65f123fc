"""browse read: the open page as get would give it."""

from dataclasses import replace

from aget.browser.settle import asks_to_wait, find_gaps, has_more_button
from aget.browser.tab import parsing
from aget.browser.tab.gathering import WAITING_SHARE, Gathered
from aget.browser.tab.session import TabSession
from aget.envelope import Result
from aget.errors import AgetError
from aget.extraction.document import Document
from aget.jobs import values
from aget.jobs.browse import OpenJob, ReadPageJob
from aget.jobs.content import ContentOptions
from aget.jobs.gathering import ONE_OF_SEVERAL
from aget.reading import formatting, omitted
from aget.reading.results import OpenPageResult
from aget.reading.selection import FullPage
from aget.steps import NextStep
from aget.store.gathered import store
from aget.workers.background import in_thread


async def read_page(tab: TabSession, job: ReadPageJob, opened: OpenJob, run_id: str) -> Result:
    options = job.content
    if asks_to_wait(options):
        await tab.wait_for_content(options, opened.timeout * WAITING_SHARE)
    else:
        tab.warnings += await find_gaps(tab.page, options.backend)
    copy = await tab.copy(options.backend)
    document = await tab.parse(parsing.document, copy, options)
    warnings = [*copy.warnings, *document.warnings]
    if document.metadata.get("next_url") or await has_more_button(tab.page):
        warnings.append(ONE_OF_SEVERAL)
    result = await _reply(document, copy.url, warnings, job, opened, run_id, False)
    shown_url, sensitive = tab.redaction.shown_url(copy.url), tab.redaction.is_sensitive
    result.data["run_id"] = store(document, shown_url, options, sensitive, warnings)
    return result


async def read_all(tab: TabSession, gathered: Gathered, job: ReadPageJob, opened: OpenJob) -> Result:
    """The tab has moved on, so the pages are stored, and further steps read that run."""
    document = await tab.parse(parsing.joined, gathered.copies, job.content)
    url, sensitive = gathered.copies[0].url, tab.redaction.is_sensitive
    warnings = list(dict.fromkeys([*gathered.warnings, *document.warnings]))
    run_id = store(document, tab.redaction.shown_url(url), job.content, sensitive, warnings)
    result = await _reply(document, url, warnings, job, opened, run_id, sensitive)
    result.data["run_id"] = run_id
    result.notes.append(f"Stored as {run_id}.")
    return result


async def _reply(
    document: Document,
    url: str,
    warnings: list[str],
    job: ReadPageJob,
    opened: OpenJob,
    run_id: str,
    sensitive: bool,
) -> Result:
    text, parts = document.content, document.omitted
    page = FullPage(run_id, url, text, job.content.content_format, document.anchors, sensitive, parts)
    asked = replace(job.reading, max_tokens=job.reading.max_tokens or opened.max_tokens)
    try:
        view = await in_thread(lambda: formatting.view_in_time(page, url, asked, job.display, opened.timeout))
    except AgetError as error:
        raise AgetError(
            error.kind, error.message, _for_open_page(error.step, job) if error.step else error.retry
        ) from None
    steps = [view.step] if view.step else []
    if not asked.section and not asked.offset:
        left_out = omitted.describe(parts, document.tokens_per_byte)
        steps += omitted.step_to_read(left_out, run_id, sensitive, job.reading.max_tokens)
    steps = [_for_open_page(step, job) for step in steps]
    described = view.described | {"next_command": steps[0].argv() if view.step else None}
    data = {
        "content": view.text,
        "reading": described,
        **formatting.base_entry(url, job.display, text),
    }
    return OpenPageResult(data, view.text, warnings=warnings, steps=steps)


def _for_open_page(step: NextStep, job: ReadPageJob) -> NextStep:
    """Turns a suggested `aget read` into the same `aget browse read`, unless the page is stored."""
    if job.gathering.all:
        return formatting.with_flags(step, job.display)
    usual = values.flatten(ContentOptions())
    content = {name: value for name, value in values.flatten(job.content).items() if value != usual[name]}
    return NextStep(
        step.purpose, "browse read", (), {**step.options, **content, **job.display.step_options()}
    )
