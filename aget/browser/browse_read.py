"""browse read: the open page as get would give it."""

from dataclasses import replace

from aget.browser.settle import asks_to_wait, find_gaps
from aget.browser.tab import parsing
from aget.browser.tab.session import TabSession
from aget.envelope import Result
from aget.errors import AgetError
from aget.jobs import values
from aget.jobs.browse import OpenJob, ReadPageJob
from aget.jobs.content import ContentOptions
from aget.reading import formatting, omitted
from aget.reading.results import OpenPageResult
from aget.reading.selection import FullPage
from aget.steps import NextStep
from aget.workers.background import in_thread

# Of the timeout, the part that may be spent waiting for content.
WAITING_SHARE = 0.7


async def read_page(tab: TabSession, job: ReadPageJob, opened: OpenJob, run_id: str) -> Result:
    options = job.content
    if asks_to_wait(options):
        await tab.wait_for_content(options, opened.timeout * WAITING_SHARE)
    else:
        tab.warnings += await find_gaps(tab.page, options.backend)
    copy = await tab.copy(options.backend)
    document = await tab.parse(parsing.document, copy, options)
    text, parts = document.content, document.omitted
    page = FullPage(run_id, copy.url, text, options.content_format, document.anchors, False, parts)
    asked = replace(job.reading, max_tokens=job.reading.max_tokens or opened.max_tokens)
    try:
        view = await in_thread(
            lambda: formatting.view_in_time(page, copy.url, asked, job.display, opened.timeout)
        )
    except AgetError as error:
        raise AgetError(
            error.kind, error.message, _for_open_page(error.step, job) if error.step else error.retry
        ) from None
    steps = [view.step] if view.step else []
    if not asked.section and not asked.offset:
        left_out = omitted.describe(parts, document.tokens_per_byte)
        steps += omitted.step_to_read(left_out, run_id, False, job.reading.max_tokens)
    steps = [_for_open_page(step, job) for step in steps]
    described = view.described | {"next_command": steps[0].argv() if view.step else None}
    data = {
        "content": view.text,
        "reading": described,
        **formatting.base_entry(copy.url, job.display, text),
    }
    return OpenPageResult(data, view.text, warnings=[*copy.warnings, *document.warnings], steps=steps)


def _for_open_page(step: NextStep, job: ReadPageJob) -> NextStep:
    """Turns a suggested `aget read` into the same `aget browse read`."""
    usual = values.flatten(ContentOptions())
    content = {name: value for name, value in values.flatten(job.content).items() if value != usual[name]}
    return NextStep(
        step.purpose, "browse read", (), {**step.options, **content, **job.display.step_options()}
    )
