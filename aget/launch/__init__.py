"""Starts jobs: from disk when that is enough, else through a spider."""

from collections.abc import Sequence

from aget.envelope import Result
from aget.errors import AgetError
from aget.items import OnPage
from aget.jobs.fetch import Job
from aget.launch.direct import answer_from_disk


def run(job: Job, on_page: OnPage | None = None, verbose: bool = False) -> Result:
    outcome = answer_from_disk(job) or run_all([job], verbose, on_page)[0]
    if isinstance(outcome, AgetError):
        raise outcome
    return outcome


def run_all(
    jobs: Sequence[Job], verbose: bool = False, on_page: OnPage | None = None
) -> list[Result | AgetError]:
    """Run jobs in turn. A process can call this once."""
    from aget.engine import tasks
    from aget.workers import pool, startup

    # Before Scrapy is imported, a worker can be forked.
    pool.start_early(tasks.load_extractor, 2 if any(job.command in ("batch", "crawl") for job in jobs) else 1)
    startup.import_scrapy()
    from aget.launch.crawlers import run_once

    return run_once(jobs, on_page, verbose)
