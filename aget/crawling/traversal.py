"""Decides which links a crawl on one machine schedules."""

import asyncio
from collections import Counter
from collections.abc import Sequence

from aget import urls
from aget.crawling import traps
from aget.crawling.policy import Found, LinkPolicy, key_of
from aget.envelope import Json
from aget.items import Target

# These may not hold for the same link on another page.
PASSING_REASONS = ("calendar",)


class Traversal:
    """Breadth-first order that does not depend on timing.

    Pages finish in any order, but their links are admitted in the order that the pages were
    scheduled. So every concurrency gives the same pages, at the same depths, up to the limit.

    In a resumed run, the `targets` keep their numbers whatever has changed since, such as robots.txt.
    """

    def __init__(self, policy: LinkPolicy, limit: int, targets: Sequence[Target]) -> None:
        self.policy, self._limit = policy, limit
        self._keys = {key_of(urls.resolve(None, target.url) or target.url) for target in targets[:1]}
        # The stored targets that the stored links have not led to yet.
        self._promised = {key_of(target.url) for target in targets[1:]}
        self._scheduled = max(target.number for target in targets) + 1
        # Links as pages write them, which is quicker to ask than their keys.
        self.known: set[str] = set()
        self._refused: Counter[str] = Counter()
        self._passed_over: dict[str, str] = {}
        self._next_to_expand = 0
        self._finished: dict[int, Found] = {}
        self._expanding = asyncio.Lock()

    async def advance(self, found: Found) -> list[Target]:
        """Take note of a finished page, and return the targets that can now be scheduled."""
        if found.number < self._next_to_expand:  # A page that is fetched again, in a resumed run.
            async with self._expanding:
                return await self._expand(found) + await self._expand_in_order()
        self._finished[found.number] = found
        if self._expanding.locked():
            return []
        async with self._expanding:
            return await self._expand_in_order()

    @property
    def is_cut_short(self) -> bool:
        return self._refused["limit"] > 0

    def has_seen(self, url: str) -> bool:
        key = key_of(url)
        return key in self._keys or key in self._passed_over or key in self._promised

    def summary(self) -> Json:
        refused = self._refused + Counter(self._passed_over.values())
        return {
            "scope": self.policy.scope and self.policy.scope.to_json(),
            "refused": dict(sorted(refused.items())),
        }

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
