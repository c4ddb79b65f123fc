"""Decides which links a crawl schedules."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable

from aget import urls
from aget.envelope import Json
from aget.items import Page, Target
from aget.options import CrawlJob
from aget.scope import Scope, ends_login, is_textless


class Traversal:
    """Breadth-first order that does not depend on timing.

    Pages finish in any order, but their links are admitted in the order that the pages were
    scheduled. So every concurrency gives the same pages, at the same depths, up to the limit.
    """

    def __init__(self, job: CrawlJob, robots_allow: Callable[[str], Awaitable[bool]], private: bool) -> None:
        self._private = private
        self.scope: Scope | None = None
        self._job = job
        self._robots_allow = robots_allow
        self._seen = {urls.duplicate_key(urls.resolve(None, job.url) or job.url)}
        self._refused: Counter[str] = Counter()
        self._logouts: set[str] = set()
        self._scheduled = 1
        self._next_to_expand = 0
        self._finished: dict[int, tuple[str | None, int, list[str]]] = {}
        self._expanding = asyncio.Lock()

    async def advance(self, page: Page) -> list[Target]:
        """Take note of a finished page, and return the targets that can now be scheduled."""
        links = []
        if page.snapshot and page.status == "ok":
            links = [link.url for link in page.snapshot.document.links]
            if self._private:
                self._logouts.update(link.url for link in page.snapshot.document.links if ends_login(link))
            if page.index == 0:
                self.scope = Scope.around(self._job.links, self._job.url, page.snapshot.final_url, links)
        unseen = [link for link in links if urls.duplicate_key(link) not in self._seen]
        self._finished[page.index] = (page.final_url, page.depth, unseen)
        if self._expanding.locked():
            return []
        targets = []
        async with self._expanding:
            while self._next_to_expand in self._finished:
                targets += await self._expand(*self._finished.pop(self._next_to_expand))
                self._next_to_expand += 1
        return targets

    def summary(self) -> Json:
        return {"scope": self.scope and self.scope.to_json(), "refused": dict(sorted(self._refused.items()))}

    async def _expand(self, final_url: str | None, depth: int, links: list[str]) -> list[Target]:
        if final_url:
            self._seen.add(urls.duplicate_key(final_url))
        targets = []
        for link in links:
            if (key := urls.duplicate_key(link)) in self._seen:
                continue
            self._seen.add(key)
            if reason := await self._refusal(link, depth + 1):
                self._refused[reason] += 1
            else:
                targets.append(Target(self._scheduled, link, depth + 1, final_url))
                self._scheduled += 1
        return targets

    async def _refusal(self, link: str, depth: int) -> str | None:
        assert self.scope is not None
        if not urls.is_http(link):
            return "scheme"
        if reason := self.scope.refusal(link):
            return reason
        if link in self._logouts:
            return "logout"
        if is_textless(link) and not self._job.links.include:
            return "file_type"
        if depth > self._job.max_depth:
            return "depth"
        if self._scheduled >= self._job.limit:
            return "limit"
        return None if await self._robots_allow(link) else "robots"
