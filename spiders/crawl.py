from collections.abc import AsyncIterator, Sequence
from typing import TYPE_CHECKING, Any

from aget import urls
from aget.crawling.policy import Found, LinkPolicy
from aget.crawling.traversal import Traversal
from aget.download.robots import Robots
from aget.envelope import Json, present
from aget.items import Page, Target
from aget.jobs.fetch import CrawlJob

from .many import ManyPagesSpider

if TYPE_CHECKING:
    from aget.distributed.frontier import SharedTraversal


class CrawlSpider(ManyPagesSpider[CrawlJob]):
    """A start page and the pages in scope that it leads to."""

    name = "crawl"
    job_type = CrawlJob
    _traversal: "Traversal | SharedTraversal"
    _sitemap: str | None = None

    def start_targets(self) -> list[Target]:
        return [Target(0, self.job.url)]

    def schedule_first(self, targets: Sequence[Target]) -> None:
        if not self.job.ignore_robots:
            self.run.robots = Robots(self.crawler, self.job.url)
        self.run.policy = policy = LinkPolicy(self.job, self._robots_allow, self.private)
        if self.shared:
            from aget.distributed.frontier import SharedTraversal

            self._traversal = SharedTraversal(policy, self.job, self.shared)
        else:
            self._traversal = Traversal(policy, self.job.limit, targets)
            self.output.would_reach = self._would_reach
        if not self.job.resume:
            super().schedule_first(targets)

    async def start(self) -> AsyncIterator[Any]:
        with self.run.stopping_on_failure():
            if self.job.resume:
                await self._catch_up()
        async for request in super().start():
            yield request

    async def _catch_up(self) -> None:
        """Go through the stored links as the first run did, which leaves the traversal where it was."""
        history = self.output.journal.history
        self._sitemap = history.details.get("sitemap")
        for number in sorted(history.found):
            self.output.promise(await self._traversal.advance(Found(*history.found.pop(number))))
        super().schedule_first(list(history.targets.values()))

    def taken(self, targets: Sequence[Target]) -> None:
        super().taken(targets)
        if not isinstance(self._traversal, Traversal):
            self._traversal.learn_scope()

    async def follow(self, page: Page) -> None:
        if page.index == 0 and self.job.page.session and _was_sent_elsewhere(page):
            page.warnings.append(
                "The start page redirected. If that was to a login form, the session has expired."
            )
        if self.job.links.sitemap and page.index == 0:
            self._sitemap = "read" if await self.add_listed_links(page, self.job.links) else "incomplete"
        found = self._traversal.policy.found_on(page, self._traversal.known)
        if not self.shared:
            self.output.journal.add_found(found)
        self.run.schedule(await self._traversal.advance(found))

    def details(self) -> Json:
        return self._traversal.summary() | present(sitemap=self._sitemap) | super().details()

    async def _robots_allow(self, url: str) -> bool:
        return self.run.robots is None or await self.run.robots.allow(url)

    def _would_reach(self, url: str) -> bool:
        assert isinstance(self._traversal, Traversal)
        scope, is_cut_short = self._traversal.policy.scope, self._traversal.is_cut_short
        return bool(
            scope and not is_cut_short and not scope.refusal(url) and not self._traversal.has_seen(url)
        )


def _was_sent_elsewhere(page: Page) -> bool:
    return urls.path(page.final_url or page.url).rstrip("/") != urls.path(page.url).rstrip("/")
