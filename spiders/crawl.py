import contextlib
from typing import TYPE_CHECKING

from aget import urls
from aget.crawling.hidden_links import has_selector, hidden_link_warnings
from aget.errors import AgetError
from aget.extraction.document import Link
from aget.items import Page, Target, wants_login
from aget.jobs.fetch import CrawlJob
from aget.workers.pool import Stopwatch

from .base import PageSpider

if TYPE_CHECKING:
    from aget.crawling.traversal import Traversal

# One page may have a login of its own. This many in a row mean that the session is over.
LOGINS_OF_EXPIRED_SESSION = 3


class CrawlSpider(PageSpider[CrawlJob]):
    """A start page and the pages in scope that it leads to."""

    name = "crawl"
    job_type = CrawlJob
    _logins_in_a_row: int | None = None
    """None until a page has come through."""

    def start_targets(self) -> list[Target]:
        return [Target(0, self.job.url)]

    async def seed(self) -> None:
        self.run.frontier.seed(await self._traversal.catch_up(self.run.targets))

    async def follow(self, page: Page) -> None:
        policy, listed = self._traversal.policy, list[Link]()
        if page.index == 0 and page.status == "ok" and self.job.page.session and _was_sent_elsewhere(page):
            page.warnings.append(
                "The start page redirected. If that was to a login form, the session has expired."
            )
        if page.index == 0 and self.job.depth_limit and has_selector(self.job):
            with contextlib.suppress(AgetError):  # It is only advice.
                clock = Stopwatch(page.elapsed_ms / 1000)
                page.warnings += await self.run.pool.call(clock, hidden_link_warnings, page, self.job)
        if page.index == 0 and self.job.links.sitemap:
            listed, is_whole = await self.read_sitemaps(page, self.job.links)
            policy.sitemap = "read" if is_whole else "incomplete"
        if self.job.query is not None:
            # Not at the top, since every command that fetches loads this module.
            from aget.crawling.guided import GuidedTraversal

            if isinstance(self._traversal, GuidedTraversal):
                self._traversal.study(page, listed)
        await self._traversal.advance(policy.found_on(page, self._traversal.known, listed))
        if self.job.page.session:
            self._watch_login(page)

    def _watch_login(self, page: Page) -> None:
        if page.status == "ok":
            self._logins_in_a_row = 0
        elif wants_login(page.row()) and self._logins_in_a_row is not None:
            self._logins_in_a_row += 1
            if self._logins_in_a_row >= LOGINS_OF_EXPIRED_SESSION:
                self.run.stop_signal.stop_for_login()

    @property
    def _traversal(self) -> "Traversal":
        assert self.run.traversal is not None
        return self.run.traversal


def _was_sent_elsewhere(page: Page) -> bool:
    return urls.path(page.final_url or page.url).rstrip("/") != urls.path(page.url).rstrip("/")
