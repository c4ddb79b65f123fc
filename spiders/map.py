from collections.abc import AsyncIterator
from typing import Any

from aget.errors import AgetError, Interrupted
from aget.items import Page, Target
from aget.jobs.fetch import MapJob
from aget.workers.pool import Stopwatch

from .base import PageSpider
from .map_rule import choose_links, page_of_artifact


class MapSpider(PageSpider[MapJob]):
    """The links of one page, none of them followed."""

    name = "map"
    job_type = MapJob

    def start_targets(self) -> list[Target]:
        return [] if self.job.url is None else [Target(0, self.job.url)]

    async def start(self) -> AsyncIterator[Any]:
        if self.job.artifact:
            page = await self.run.pool.call(Stopwatch(), page_of_artifact, self.job)
            page.link_list, page.warnings = await self.run.pool.call(
                Stopwatch(), choose_links, page, self.job, ()
            )
            yield self.run.tracker.send(page)
        await self.seed()

    async def follow(self, page: Page) -> None:
        listed, _ = await self.read_sitemaps(page, self.job.links) if self.job.links.sitemap else ([], True)
        if not page.snapshot or page.status != "ok":
            return
        try:
            clock = Stopwatch(page.elapsed_ms / 1000)
            page.link_list, page.warnings = await self.run.pool.call(
                clock, choose_links, page, self.job, listed
            )
        except Interrupted:
            raise
        except AgetError as error:
            page.fail(error)
