"""Ends a crawl with --query as a search of its pages would."""

from dataclasses import replace
from pathlib import Path

from aget.envelope import Result
from aget.errors import Interrupted
from aget.jobs import values
from aget.jobs.declaration import options_of
from aget.jobs.fetch import DEFAULT_ANSWER_TOKENS, CrawlJob
from aget.jobs.query import SearchJob
from aget.reading.results import AnswerResult
from aget.reading.search.command import search
from aget.store import files
from aget.store.output_folder import ANSWER


def with_answer(crawled: Result, job: CrawlJob, folder: Path) -> Result:
    """Searches the crawled pages. The answer becomes the text, and the crawl's report a note."""
    crawled, summary = AnswerResult(**vars(crawled)), crawled.data["summary"]
    unanswered = replace(crawled, data=crawled.data | {"content": "", "matches": []})
    if crawled.interrupted or not summary["succeeded"]:
        return unanswered
    shared = options_of(SearchJob)
    given = {name: value for name, value in values.flatten(job).items() if name in shared}
    given |= {"manifest": [folder], "max_tokens": job.max_tokens or DEFAULT_ANSWER_TOKENS}
    try:
        found = search(values.build(SearchJob, given))
    except Interrupted:
        return replace(unanswered, interrupted=True)
    files.write_text(folder / ANSWER, found.text + "\n")
    return replace(
        crawled,
        data=crawled.data | {key: found.data[key] for key in ("content", "matches")},
        text=found.text,
        warnings=crawled.warnings + found.warnings,
        notes=[*crawled.notes, crawled.text, *found.notes],
        steps=crawled.steps + found.steps,
    )
