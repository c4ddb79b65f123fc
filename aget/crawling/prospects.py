"""Ranks the links that a crawl has seen by how likely they lead to an answer."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from operator import mul

from aget.crawling.clues import Clues, Match, Wanted
from aget.items import Target

# Weights in a link's score. Its best mention has the weight 1.
ALL_MENTIONS, ADDRESS, SOURCE, MENTION_COUNT = 1.0, 0.4, 0.4, 0.2
FULL_LIST, PART_LIST, DEPTH = 1.2, 0.2, 0.02


@dataclass
class _Prospect:
    target: Target
    address: Match
    mentions: set[Match] = field(default_factory=set)
    sources: list[int] = field(default_factory=list)
    hub: int = 0


class Prospects:
    def __init__(self, question: Wanted) -> None:
        self._question = question
        self._waiting: dict[str, _Prospect] = {}
        self._pages: list[Clues] = []

    def __len__(self) -> int:
        return len(self._waiting)

    def __contains__(self, key: str) -> bool:
        return key in self._waiting

    def add_page(self, clues: Clues, targets: Sequence[tuple[str, Target]]) -> None:
        """A page, and the links on it that may be followed, with their keys."""
        for key, target in targets:
            if key not in self._waiting:
                self._waiting[key] = _Prospect(target, self._question.in_address(target.url))
            prospect = self._waiting[key]
            if target.depth < prospect.target.depth:
                prospect.target = target
            prospect.mentions.update(map(tuple, clues.links.get(target.url, ())))
            prospect.sources.append(len(self._pages))
            prospect.hub = max(prospect.hub, clues.hubs.get(target.url, 0))
        self._pages.append(clues._replace(links={}, hubs={}))

    def discard(self, key: str) -> None:
        self._waiting.pop(key, None)

    def ranked(self) -> list[tuple[str, Target]]:
        """The best first. Equal ones stay in the order in which they were found."""
        weights = self._weights()

        def worth(match: Match) -> float:
            return float(sum(map(mul, weights, match)))

        pages = [max(map(worth, page.own), default=0) for page in self._pages]

        def promise(prospect: _Prospect) -> float:
            together = [max(word) for word in zip(prospect.address, *prospect.mentions, strict=True)]
            return (
                max(map(worth, prospect.mentions), default=0)
                + ALL_MENTIONS * worth(together)
                + ADDRESS * worth(prospect.address)
                + SOURCE * max(pages[source] for source in prospect.sources)
                + MENTION_COUNT * math.log1p(len(prospect.mentions))
                + (0, PART_LIST, FULL_LIST)[prospect.hub]
                - DEPTH * prospect.target.depth
            )

        ranked = sorted(self._waiting.items(), key=lambda item: -promise(item[1]))
        return [(key, prospect.target) for key, prospect in ranked]

    def _weights(self) -> list[float]:
        """A word that is rare on this site counts more. A full match is worth 1."""
        lines = sum(page.lines for page in self._pages)
        counts = map(sum, zip(*(page.lines_with for page in self._pages), strict=True))
        rarities = [math.log((lines + 200) / (count + 2)) for count in counts]
        total = 100 * sum(rarities)
        return [rarity / total for rarity in rarities]
