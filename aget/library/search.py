"""`aget docs search`: one search over the indexes of many collections."""

import contextlib
import math
import sqlite3
from pathlib import Path

from aget.envelope import Json, Result, present
from aget.errors import AgetError, Code, usage_error
from aget.jobs import units
from aget.jobs.docs import DocsSearchJob
from aget.library import catalog, shortlist
from aget.library.catalog import Manual
from aget.reading.search import retrieval
from aget.reading.search.command import Sources, answer
from aget.reading.search.database import narrow
from aget.reading.search.index import open_index, open_stored
from aget.reading.search.page_index import Hit
from aget.store import runs
from aget.store.collection import Collection
from aget.store.output_folder import item_folder
from aget.store.runs import StoredPage

# Past either of these, only the passages of a shortlist of pages are ranked.
MAX_PAGES_RANKED_WHOLE, MAX_RUNS_RANKED_WHOLE = 3000, 12


class _Library(Sources):
    def __init__(self, job: DocsSearchJob, entries: list[Manual]) -> None:
        super().__init__()
        self._job, self._entries = job, entries
        self._parts = [(entry, part) for entry in entries for part in entry.parts]
        self._pages = sum(part.pages for _, part in self._parts)

    def ranked(self) -> list[Hit]:
        folders = [entry.folder / part.run for entry, part in self._parts]
        chosen: dict[int, list[int]] = {number: [] for number in range(len(folders))}
        is_large = self._pages > MAX_PAGES_RANKED_WHOLE or len(folders) > MAX_RUNS_RANKED_WHOLE
        if is_large and not self._job.semantic:  # What answers by its meaning may share no word.
            chosen = _shortlist(folders, self._job.query) or chosen
        self._parts = [self._parts[number] for number in chosen]
        with contextlib.ExitStack() as opened:
            indexes = [opened.enter_context(contextlib.closing(_index(folders[each]))) for each in chosen]
            for database, pages in zip(indexes, chosen.values(), strict=True):
                if pages:
                    narrow(database, pages)
            return retrieval.rank_indexes(
                indexes, self._job.query, lambda hit: self.hit_page(hit).text, self._job.semantic
            )

    def stored_page(self, hit: Hit) -> StoredPage:
        entry, part = self._parts[hit.source]
        page = runs.read_page(item_folder(entry.folder / part.run, hit.page))
        page.check_consent(self._job.allow_private_content)
        return page

    def label(self, hit: Hit) -> Json:
        entry, part = self._parts[hit.source]
        age = part.age if part.age >= catalog.OLD_SECONDS else None
        return {"collection": entry.name, **present(version=part.version, age_seconds=age)}

    def note(self, hit: Hit) -> str:
        label = self.label(hit)
        age = f", {units.duration(label['age_seconds'])} old" if "age_seconds" in label else ""
        return " ".join(filter(None, [label["collection"], label.get("version")])) + age

    def run_of(self, hit: Hit) -> str:
        entry, part = self._parts[hit.source]
        return entry.id_of(part)

    def described(self) -> Json:
        return {
            "collections": [entry.name for entry in self._entries],
            "pages": self._pages,
            "sensitive": any(entry.private for entry in self._entries),
        }


def _shortlist(folders: list[Path], query: str) -> dict[int, list[int]]:
    for folder in (folder for folder in folders if not shortlist.has_words(folder)):
        with contextlib.closing(_index(folder)) as database:
            shortlist.write_words(folder, database)
    return shortlist.best_pages(folders, query)


def _index(folder: Path) -> sqlite3.Connection:
    """A part never changes, so its index is trusted without a look at its pages."""
    return open_stored(folder) or open_index(Collection(folder, allow_private_content=True))


def search(job: DocsSearchJob, timeout: float = math.inf) -> Result:
    """A library's search has no deadline. Only the model of `--semantic` needs a page worker."""
    if not job.semantic:
        return _search(job)
    from aget.reading.search.semantic import with_models
    from aget.workers import pool

    return with_models(True, lambda: pool.call(_search, job, timeout=math.inf))


def _search(job: DocsSearchJob) -> Result:
    while True:
        entries, warnings = _chosen(job)
        try:
            result = answer(job, _Library(job, entries))
            break
        except (AgetError, OSError, sqlite3.Error):
            if all(catalog.read(entry.folder) == entry for entry in entries):
                raise  # Otherwise a refresh has just removed the runs that were being read.
    ages = {m["collection"]: m["age_seconds"] for m in result.data["matches"] if "age_seconds" in m}
    result.warnings += warnings + [
        f"{name} is {units.duration(age)} old. {catalog.refresh_step('To renew it', name).for_shell()}"
        for name, age in ages.items()
    ]
    return result


def _chosen(job: DocsSearchJob) -> tuple[list[Manual], list[str]]:
    """A collection that cannot be searched is an error if it was named, and otherwise a warning."""
    found, warnings = catalog.chosen(job.collections)
    refusals = {entry.name: error for entry in found if (error := _refusal(entry, job))}
    usable = [entry for entry in found if entry.name not in refusals]
    if refusals and (job.collections or not usable):
        raise next(iter(refusals.values()))
    if not usable:
        raise usage_error(
            " ".join(warnings) or "The library has no collections.", "Run aget docs add SOURCE."
        )
    return usable, warnings + [f"Left out: {error}" for error in refusals.values()]


def _refusal(entry: Manual, job: DocsSearchJob) -> AgetError | None:
    if not entry.parts:
        return usage_error(f"{entry.name} is not finished.", catalog.refresh_step("To finish it", entry.name))
    if entry.private and not job.allow_private_content:
        retry = "If the user agrees, add --allow-private-content."
        return AgetError(Code.REQUIRES_USER_ACTION, f"{entry.name} is private.", retry)
    return None
