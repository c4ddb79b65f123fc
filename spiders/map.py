from collections.abc import AsyncIterator
from typing import Any

from aget.items import Page, Target
from aget.jobs.fetch import MapJob

from .base import PageSpider
from .map_rule import list_links, page_of_artifact


class MapSpider(PageSpider[MapJob]):
    """The links of one page, none of them followed."""

    name = "map"
    job_type = MapJob

    def start_targets(self) -> list[Target]:
        return [] if self.job.url is None else [Target(0, self.job.url)]

    async def start(self) -> AsyncIterator[Any]:
        if self.job.artifact:
            yield self.run.delivery.send(list_links(page_of_artifact(self.job), self.job))
        await self.seed()

    async def follow(self, page: Page) -> None:
        listed, _ = await self.read_sitemaps(page, self.job.links) if self.job.links.sitemap else ([], True)
        list_links(page, self.job, listed)
