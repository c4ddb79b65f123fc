"""`aget read`: a part of a stored page, with no second fetch."""

from aget.envelope import Result
from aget.jobs.query import ReadJob
from aget.query import omitted
from aget.query.reading import Whole, read
from aget.store import runs


def read_stored(job: ReadJob) -> Result:
    page = runs.find_page(job.run_id)
    page.check_consent(job.allow_private_content)
    whole = Whole(
        page.name,
        page.url,
        page.content(),
        page.content_format,
        page.anchors(),
        page.sensitive,
        page.omitted(),
    )
    view = read(whole, job.reading)
    data = {
        "run_id": page.name,
        "url": page.shown_url,
        "content_format": page.content_format,
        "sensitive": page.sensitive,
        "content": view.text,
        "reading": view.described,
        "omitted": omitted.describe(whole.omitted),
    }
    steps = [view.step] if view.step else []
    if not job.reading.section and not job.reading.offset:
        steps += omitted.step_to_read(whole.omitted, page.name, page.sensitive, job.reading.max_tokens)
    return Result(data, view.text, steps=steps)
