from collections.abc import Sequence

from aget.items import Page, Target
from aget.options import CrawlJob
from aget.robots import Robots
from aget.store.manifest_output import ManifestOutput
from aget.traversal import Traversal

from .base import PageSpider


class CrawlSpider(PageSpider[CrawlJob]):
    """A start page and the pages in scope that it leads to."""

    name = "crawl"
    job_type = CrawlJob

    def start_targets(self) -> list[Target]:
        return [Target(0, self.job.url)]

    def open_output(self) -> ManifestOutput:
        return ManifestOutput(self.job, self.private)

    def begin(self, targets: Sequence[Target]) -> None:
        if not self.job.ignore_robots:
            self.run.robots = Robots(self.crawler, self.job.url)
        self.run.traversal = self._traversal = Traversal(self.job, self._robots_allow, self.private)
        super().begin(targets)

    async def follow(self, page: Page) -> None:
        self.run.schedule(await self._traversal.advance(page))

    async def _robots_allow(self, url: str) -> bool:
        return self.run.robots is None or await self.run.robots.allow(url)
