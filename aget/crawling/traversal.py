"""Decides which links a crawl schedules."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from typing import Protocol

from aget import urls
from aget.crawling import traps
from aget.crawling.frontier import LocalFrontier
from aget.crawling.policy import Found, LinkPolicy, key_of
from aget.envelope import Json
from aget.items import Target
from aget.store.journal import Journal

# These may not hold for the same link on another page.
PASSING_REASONS = ("calendar",)


class Traversal(Protocol):
    policy: LinkPolicy
    known: set[str]
    """Links that need no second look, as pages write them, which is quicker to ask than their keys."""

    async def catch_up(self, targets: Sequence[Target]) -> Sequence[Target]:
        """The targets to start with, which in a resumed run are all that its stored links lead to."""

    async def advance(self, found: Found) -> None:
        """Take note of a finished page, and schedule what can now be scheduled."""

    def would_reach(self, url: str) -> bool:
        """Whether a page that the crawl did not meet would have been fetched, had anything linked to it."""

    def summary(self) -> Json: ...


class LocalTraversal:
    """Breadth-first order that does not depend on timing.

    Pages finish in any order, but their links are admitted in the order that the pages were
    scheduled. So every concurrency gives the same pages, at the same depths, up to the limit.

    In a resumed run, the stored targets keep their numbers whatever has changed since, such as robots.txt.
    """

    def __init__(self, policy: LinkPolicy, limit: int, frontier: LocalFrontier, journal: Journal) -> None:
        self.policy, self._limit, self._frontier, self._journal = policy, limit, frontier, journal
        self._keys = {key_of(urls.resolve(None, policy.start_url) or policy.start_url)}
        stored = journal.history.targets
        # The stored targets that the stored links have not led to yet.
        self._promised = {key_of(target.url) for target in stored.values() if target.number}
        self._scheduled = max(stored, default=0) + 1
        self.known: set[str] = set()
        self._refused: Counter[str] = Counter()
        self._passed_over: dict[str, str] = {}
        self._next_to_expand = 0
        self._finished: dict[int, Found] = {}
        self._expanding = asyncio.Lock()

    async def catch_up(self, targets: Sequence[Target]) -> Sequence[Target]:
        """Going through the stored links as the first run did leaves the traversal where it was."""
        history = self._journal.history
        self.policy.sitemap = history.details.get("sitemap")
        for number in sorted(history.found):
            self._journal.add_targets(await self._admit(Found(*history.found.pop(number))))
        return list(history.targets.values()) or targets

    async def advance(self, found: Found) -> None:
        self._journal.add_found(found)
        self._frontier.add(await self._admit(found))

    def would_reach(self, url: str) -> bool:
        scope, key = self.policy.scope, key_of(url)
        is_seen = key in self._keys or key in self._passed_over or key in self._promised
        return bool(scope and not self._refused["limit"] and not scope.refusal(url) and not is_seen)

    def summary(self) -> Json:
        return self.policy.summary(self._refused + Counter(self._passed_over.values()))

    async def _admit(self, found: Found) -> list[Target]:
        if found.number < self._next_to_expand:  # A page that is fetched again, in a resumed run.
            async with self._expanding:
                return await self._expand(found) + await self._expand_in_order()
        self._finished[found.number] = found
        if self._expanding.locked():
            return []
        async with self._expanding:
            return await self._expand_in_order()

    async def _expand_in_order(self) -> list[Target]:
        targets = []
        while self._next_to_expand in self._finished:
            self._next_to_expand += 1
            targets += await self._expand(self._finished.pop(self._next_to_expand - 1))
        return targets

    async def _expand(self, found: Found) -> list[Target]:
        self.policy.take_in(found)
        if found.final_url:
            self._keys.add(key_of(found.final_url))
        targets = []
        for link in found.links:
            if link in self.known:
                continue
            if (key := key_of(link)) in self._keys:
                self._refused["tracking"] += link != traps.without_tracking(link)
            elif key in self._promised:
                self._promised.remove(key)
            elif (reason := await self._refusal(link, found)) in PASSING_REASONS:
                self._passed_over[key] = reason or ""
                continue
            elif reason:
                self._refused[reason] += 1
            else:
                self._passed_over.pop(key, None)
                targets.append(Target(self._scheduled, link, found.depth + 1, found.final_url))
                self._scheduled += 1
            self._keys.add(key)
            self.known.add(link)
        return targets

    async def _refusal(self, link: str, found: Found) -> str | None:
        if reason := self.policy.refusal(link, found):
            return reason
        if self._scheduled - len(self._promised) >= self._limit:
            return "limit"
        if not await self.policy.robots_allow(link):
            return "robots"
        return "limit" if self._scheduled >= self._limit else None
