"""Reads a page from its markup, and then in the browser if that may show more. See docs/rendering.md."""

import asyncio
import time
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from scrapy.crawler import Crawler
from scrapy.http import Response

from aget import urls
from aget.engine import tasks
from aget.engine.dispatcher import HANG_SECONDS
from aget.engine.download.exceptions import explain
from aget.engine.download.fetch import Fetch
from aget.engine.download.stylesheets import LinkedSheets
from aget.engine.run import RunComponent
from aget.engine.scheduler import scheduler_of
from aget.engine.snapshots import take_snapshot
from aget.errors import AgetError, Code, Interrupted
from aget.extraction.document import Document, Link
from aget.extraction.doubt import Doubt, Gap
from aget.items import Snapshot
from aget.jobs.fetch import ManyPagesJob

# A page is trusted to be whole once each of its traits has been in this many pages that gained nothing.
SAMPLES = 3
ORDER_POLL_SECONDS = 0.02

_NO_READING: dict[Doubt | None, str] = {
    Doubt.BOT_CHECK: "The browser met a bot check.",
    Doubt.EMPTY: "The browser showed nothing.",
}


@dataclass
class _Template:
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)
    """Samples are read one at a time, and the other pages wait for the outcome."""
    barren: Counter[str] = field(default_factory=Counter)
    """For each trait, the samples that had it and gained nothing."""
    fruitful: set[str] = field(default_factory=set)
    """The traits that may be why a page gained. Every page that has one is rendered."""
    data_urls: set[str] = field(default_factory=set)
    links: dict[str, Link] = field(default_factory=dict)
    """What its scripts add to every page, such as a menu."""
    known: set[str] = field(default_factory=set)
    """The samples, and the pages that they lead to."""

    def unproven(self, traits: frozenset[str]) -> set[str]:
        return {trait for trait in traits if self.barren[trait] < SAMPLES}

    def wants_sample(self, traits: frozenset[str]) -> bool:
        return self.fruitful.isdisjoint(traits) and bool(self.unproven(traits))


class SnapshotReader(RunComponent):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._sheets = LinkedSheets(crawler)
        self._templates = defaultdict[tuple[str, int], _Template](_Template)
        self._in_order: set[int] = set()  # The unfinished pages that no later one has to wait for.

    async def read(self, response: Response, fetch: Fetch) -> Snapshot:
        static = await take_snapshot(response, fetch, self.run, self._sheets)
        # Running a bot check's script would be a way around it.
        may_render = fetch.render and static.document.doubt != Doubt.BOT_CHECK
        suspicion = static.document.suspicion if may_render else None
        is_never, template = self.run.job.page.render == "never", None
        if isinstance(self.run.job, ManyPagesJob) and not is_never:
            if suspicion and suspicion.template is not None:
                template = self._templates[urls.origin(static.final_url), suspicion.template]
            await self._keep_order(fetch, template, static)
        if template:
            return await self._read_by(template, static, response, fetch)
        if suspicion and not is_never:
            return await self._render(static, response, fetch)
        if suspicion and suspicion.gap.is_likely:
            _warn(static.document, suspicion.gap, "--render auto shows it as a browser does.")
        return static

    async def _keep_order(self, fetch: Fetch, template: _Template | None, static: Snapshot) -> None:
        """The samples are a template's first pages by number, whichever arrives first, unless one hangs."""
        assert fetch.target is not None
        unfinished, number = scheduler_of(self.crawler).dispatcher.unfinished, fetch.target.number
        deadline = time.monotonic() + HANG_SECONDS
        while template and template.wants_sample(_traits(static)) and time.monotonic() < deadline:
            if min(unfinished() - self._in_order, default=number) >= number:
                break
            await asyncio.sleep(ORDER_POLL_SECONDS)
        self._in_order = self._in_order & unfinished() | {number}

    async def _read_by(
        self, template: _Template, static: Snapshot, response: Response, fetch: Fetch
    ) -> Snapshot:
        traits = _traits(static)
        if template.wants_sample(traits):
            async with template.turn:
                if template.wants_sample(traits):
                    return await self._read_both_ways(template, static, response, fetch)
        if template.fruitful & traits:
            return await self._read_both_ways(template, static, response, fetch)
        return _with_links(static, _added_links(list(template.links.values()), static))

    async def _read_both_ways(
        self, template: _Template, static: Snapshot, response: Response, fetch: Fetch
    ) -> Snapshot:
        """A page that gains no text stays static, so its content is the same as if it had been no sample."""
        traits = _traits(static)
        rendered = await self._render(static, response, fetch)
        is_sample = template.wants_sample(traits)
        if rendered is static or await self._shows_more(rendered, static, fetch):
            template.fruitful |= template.unproven(traits) if is_sample else set()
            return rendered
        added = _added_links(rendered.document.links, static)
        if is_sample:
            # Links or data that are this page's own say nothing of the next page's.
            is_own = added.keys() - template.known or fetch.data_urls - template.data_urls
            if template.barren and is_own:
                template.fruitful |= template.unproven(traits)
            else:
                template.barren.update(traits)
                template.links |= added
                template.known |= _pages_of(rendered)
                template.data_urls |= fetch.data_urls
        return _with_links(static, added)

    async def _shows_more(self, rendered: Snapshot, static: Snapshot, fetch: Fetch) -> bool:
        seen, had = rendered.document, static.document
        if (rendered.final_url, seen.doubt, seen.warnings) != (static.final_url, had.doubt, had.warnings):
            return True
        texts = [had.content, *(part.markdown for part in had.omitted)]
        return await self.run.pool.call(fetch, tasks.adds_text, texts, seen.content)

    async def _render(self, static: Snapshot, response: Response, fetch: Fetch) -> Snapshot:
        """If the browser fails, the static reading stands, unless it is a mere shell."""
        assert fetch.render and response.request and static.document.suspicion
        gap = static.document.suspicion.gap
        try:
            page = await fetch.render(response.request, response)
            rendered = await take_snapshot(page, fetch, self.run, self._sheets)
        except (AgetError, TimeoutError) as failure:
            error = explain(failure)
            if isinstance(error, Interrupted) or (
                gap.is_whole_page and error.code is not Code.BACKEND_UNAVAILABLE
            ):
                raise error from None
            cause = str(error)
        else:
            if gap.is_whole_page or rendered.document.doubt not in _NO_READING:
                return rendered
            cause = _NO_READING[rendered.document.doubt]
        fetch.keep_out_of_cache()
        _warn(static.document, gap, cause)
        return static


def _traits(static: Snapshot) -> frozenset[str]:
    """The empty trait stands for the template itself."""
    assert static.document.suspicion
    return static.document.suspicion.traits | {""}


def _warn(document: Document, gap: Gap, advice: str) -> None:
    document.warnings.insert(0, f"The page {gap.value}, but was not rendered. {advice}")
    if gap.is_likely:
        document.doubt = document.doubt or Doubt.NOT_RENDERED


def _pages_of(snapshot: Snapshot) -> set[str]:
    return set(map(urls.duplicate_key, (snapshot.final_url, *(link.url for link in snapshot.document.links))))


def _added_links(links: list[Link], static: Snapshot) -> dict[str, Link]:
    """Those that lead to other pages than the static reading's links do."""
    known = _pages_of(static) if links else set()
    return {key: link for link in links if (key := urls.duplicate_key(link.url)) not in known}


def _with_links(static: Snapshot, added: dict[str, Link]) -> Snapshot:
    static.document.links += added.values()
    static.document.link_count += len(added)
    return static
