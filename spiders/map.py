from collections.abc import AsyncIterator, Sequence

from aget.items import Page, Target
from aget.jobs.fetch import MapJob
from aget.outputs.map import MapOutput, page_of_artifact

from .base import PageSpider


class MapSpider(PageSpider[MapJob]):
    """The links of one page, none of them followed."""

    name = "map"
    job_type = MapJob

    def start_targets(self) -> list[Target]:
        return [] if self.job.url is None else [Target(0, self.job.url)]

    def open_output(self, targets: Sequence[Target]) -> MapOutput:
        return MapOutput(self.job)

    async def follow(self, page: Page) -> None:
        if self.job.links.sitemap:
            await self.add_listed_links(page, self.job.links)

    async def start(self) -> AsyncIterator[Page]:
        if self.job.artifact:
            yield page_of_artifact(self.job)
