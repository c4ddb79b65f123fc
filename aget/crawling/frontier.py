"""The targets of a run that are waiting, in a queue for each host, and when each host may be asked.

A host is `urls.host(url)`. A target is never given back: one whose host must wait stays with the process
that took it, and holds no slot there. The engine's dispatcher decides how many are taken.
"""

import heapq
import time
from collections import deque
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, Protocol

from aget import urls
from aget.envelope import Json
from aget.items import Target

if TYPE_CHECKING:
    from aget.store.journal import Journal


class Ledger(Protocol):
    """Records the targets that a frontier accepts, each of which must end in a manifest row."""

    def promise(self, targets: Sequence[Target]) -> None: ...

    def has_outcome(self, number: int) -> bool: ...


class Frontier(Protocol):
    scheduled: int
    """How many targets this process has taken on."""

    def seed(self, targets: Sequence[Target], repeats: Sequence[Target] = ()) -> None:
        """The first targets. `repeats` get a row, but no request."""

    def take(self, busy: Collection[str] = ()) -> Target | None:
        """The next target of any host but the `busy` ones, which have enough requests from this process."""

    def claim_turn(self, host: str, delay: float) -> float:
        """Asked just before each request leaves. 0 means go, and puts the host's next turn `delay` later.

        Else nothing has changed, and this is the seconds until its delay and its pause are both over.
        """

    def pause(self, host: str, seconds: float) -> None:
        """The host has asked for no requests for this long. A longer pause that is running stays."""

    def paused_for(self, host: str) -> float:
        """The seconds that are left of the host's pause, or 0. Its delay does not count."""

    def finish(self, number: int) -> None: ...

    def drain(self) -> list[Target]:
        """Remove and return the targets that have not started."""

    def has_waiting(self) -> bool: ...

    def awaits_others(self) -> bool:
        """Whether another process may yet add or give back a target. Until then, `take` is polled."""

    def close(self) -> Json:
        """What the summary says of the frontier."""


class LocalFrontier:
    """First in, first out, as far as the busy hosts allow."""

    def __init__(self, ledger: Ledger, journal: "Journal | None" = None) -> None:
        """The `journal` keeps the hosts' pauses for a resumed run."""
        self._ledger, self._journal = ledger, journal
        self._queues: dict[str, deque[Target]] = {}
        self._heads: list[tuple[int, str]] = []  # A heap of each queue's first number.
        self._next_turn: dict[str, float] = {}
        stored = journal.history.pauses if journal else {}
        self._paused_until = {host: time.monotonic() + end - time.time() for host, end in stored.items()}
        self.scheduled = 0

    def seed(self, targets: Sequence[Target], repeats: Sequence[Target] = ()) -> None:
        self._ledger.promise(sorted([*targets, *repeats]))
        self.add([target for target in targets if not self._ledger.has_outcome(target.number)])

    def add(self, targets: Sequence[Target]) -> None:
        self._ledger.promise(targets)
        for target in targets:
            if (host := host_of(target)) not in self._queues:
                self._queues[host] = deque()
                heapq.heappush(self._heads, (target.number, host))
            self._queues[host].append(target)
        self.scheduled += len(targets)

    def take(self, busy: Collection[str] = ()) -> Target | None:
        passed, target = [], None
        while self._heads and self._heads[0][1] in busy:
            passed.append(heapq.heappop(self._heads))
        if self._heads:
            _, host = heapq.heappop(self._heads)
            target = (queue := self._queues[host]).popleft()
            if queue:
                passed.append((queue[0].number, host))
            else:
                del self._queues[host]
        for head in passed:
            heapq.heappush(self._heads, head)
        return target

    def claim_turn(self, host: str, delay: float) -> float:
        now = time.monotonic()
        if wait := max(self._next_turn.get(host, now) - now, self.paused_for(host)):
            return wait
        if delay:
            self._next_turn[host] = now + delay
        return 0

    def pause(self, host: str, seconds: float) -> None:
        if seconds > self.paused_for(host):
            self._paused_until[host] = time.monotonic() + seconds
            if self._journal:
                self._journal.add_pause(host, time.time() + seconds)

    def paused_for(self, host: str) -> float:
        now = time.monotonic()
        return max(0, self._paused_until.get(host, now) - now)

    def finish(self, number: int) -> None:
        """Nothing to do: the page's row already shows that it is finished."""

    def drain(self) -> list[Target]:
        waiting = sorted(target for queue in self._queues.values() for target in queue)
        self._queues.clear()
        self._heads.clear()
        return waiting

    def has_waiting(self) -> bool:
        return bool(self._queues)

    def awaits_others(self) -> bool:
        return False

    def close(self) -> Json:
        return {}


def host_of(target: Target) -> str:
    """Files, `raw:` input and malformed addresses share the host ""."""
    return urls.host(target.url) if urls.is_http(target.url) else ""
