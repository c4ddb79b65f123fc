"""The way from a job to its result: from disk when that is enough, else through a spider."""

from collections.abc import Callable, Sequence

from aget.envelope import Result
from aget.errors import AgetError
from aget.items import Page, Target
from aget.jobs.fetch import GetJob, Job, MapJob
from aget.outputs.base import Output
from aget.outputs.get import GetOutput
from aget.store.cache import Cache

OnPage = Callable[[Page, int], None]


def run(job: Job, on_page: OnPage | None = None, verbose: bool = False) -> Result:
    outcome = answer_from_disk(job) or run_all([job], verbose, on_page)[0]
    if isinstance(outcome, AgetError):
        raise outcome
    return outcome


def run_all(
    jobs: Sequence[Job], verbose: bool = False, on_page: OnPage | None = None
) -> list[Result | AgetError]:
    """Run jobs in turn. A process can call this once."""
    from aget.runtime import startup

    startup.import_scrapy()
    from aget.launch.crawlers import run_once

    return run_once(jobs, on_page, verbose)


def answer_from_disk(job: Job) -> Result | None:
    """The result of a job that needs no request. This never imports Scrapy."""
    if isinstance(job, GetJob):
        page = _cached_page(job)
        return _store(page, GetOutput(job)) if page else None
    if isinstance(job, MapJob) and not job.links.sitemap:
        from aget.outputs.map import MapOutput, page_of_artifact

        page = page_of_artifact(job) if job.artifact else _cached_page(job)
        return _store(page, MapOutput(job)) if page else None
    return None


def _store(page: Page, output: Output) -> Result:
    output.save(page)
    output.record(page)
    return output.finish(interrupted=False, details={})


def _cached_page(job: GetJob | MapJob) -> Page | None:
    assert job.url is not None
    lookup = Cache(job.page).look_up(job.url)
    if lookup.fresh is None:
        return None
    page = Page.of(Target(0, job.url)).fill(lookup.fresh, job.page)
    page.cache = lookup.to_json()
    return page
