"""Decides which pages a process works on. A page that waits or hangs holds no slot."""

import asyncio
import contextlib
import statistics
import time
from collections import Counter, deque
from collections.abc import Iterator

from aget.crawling.frontier import Frontier, host_of
from aget.items import Target

# Pages that may be downloading or awaiting extraction, for each unit of concurrency.
BACKLOG_FACTOR = 4
# An unanswered request gives up its slot after twice the usual time of an answer, within these bounds.
MIN_SLOT_SECONDS, MAX_SLOT_SECONDS = 0.4, 2.0
RECENT_ANSWERS = 15
# After this long it hangs, unless its host is always slow, and the host's other pages go on.
HANG_SECONDS = 2.5
MAX_HANGING_AT_A_HOST = 4
# Open requests without a slot, each with a socket; and all pages that are taken but not yet downloaded.
MAX_UNANSWERED, MAX_TAKEN = 200, 2000


class Slots:
    """Its methods pass over a request that is no page's, such as that for robots.txt."""

    def __init__(self, frontier: Frontier, concurrency: int, keeps_order: bool) -> None:
        """With `keeps_order`, no page starts before an earlier one's outcome is known."""
        self._frontier, self._concurrency, self._keeps_order = frontier, concurrency, keeps_order
        self._hosts: dict[int, str] = {}  # Of each page that is taken, until it is downloaded.
        self._pages_at: Counter[str] = Counter()
        self._holders: set[int] = set()
        self._downloaded: set[int] = set()
        self._line: deque[tuple[int, asyncio.Future[None]]] = deque()
        self._sent_at: dict[int, float] = {}
        self._answer_seconds: deque[float] = deque(maxlen=RECENT_ANSWERS)
        self._last_answer_seconds: dict[str, float] = {}
        self._silent: set[str] = set()  # Hosts that have let a request hang, and answered none since.
        self.freed = asyncio.Event()
        """Set when a page could start, but no download has ended to tell the engine so."""

    def take(self) -> Target | None:
        """The next page, with a slot. Hosts that have no page under way go first."""
        if not self.has_free() or len(self._hosts) >= MAX_TAKEN:
            return None
        if self._keeps_order:
            has_room = len(self._hosts) + len(self._downloaded) < self._concurrency
            target = self._frontier.take() if has_room else None
        else:
            target = self._frontier.take(self._pages_at.keys()) or self._take_another()
        if target:
            host = self._hosts[target.number] = host_of(target)
            self._pages_at[host] += 1
            self._holders.add(target.number)
        return target

    def has_free(self) -> bool:
        backlog = len(self._holders) + len(self._downloaded)
        return len(self._holders) < self._concurrency and backlog < self._concurrency * BACKLOG_FACTOR

    def step_aside(self, target: Target | None) -> None:
        if target and target.number in self._holders:
            self._release(target.number)
            self.freed.set()

    @contextlib.contextmanager
    def aside_if_waiting(self, target: Target | None) -> Iterator[None]:
        """Around an `await` that seldom has to wait."""
        call = asyncio.get_running_loop().call_soon(self.step_aside, target)
        try:
            yield
        finally:
            call.cancel()

    def try_enter(self, target: Target | None) -> bool:
        if not target or target.number not in self._hosts:
            return True
        if self.has_free():
            self._holders.add(target.number)
        return target.number in self._holders

    async def enter(self, target: Target | None) -> None:
        """Get a slot again, ahead of the pages that have not started."""
        if target and not self.try_enter(target):
            turn = asyncio.get_running_loop().create_future()
            self._line.append((target.number, turn))
            await turn

    def sent(self, target: Target | None) -> None:
        if target and target.number in self._hosts:
            self._sent_at[target.number] = time.monotonic()
            if self._hosts[target.number] in self._silent and self._unanswered() < MAX_UNANSWERED:
                self.step_aside(target)

    def answered(self, target: Target | None) -> None:
        if target and (sent_at := self._sent_at.pop(target.number, None)):
            host, seconds = self._hosts[target.number], time.monotonic() - sent_at
            self._answer_seconds.append(seconds)
            self._last_answer_seconds[host] = seconds
            self._silent.discard(host)

    def downloaded(self, target: Target | None) -> None:
        """Or failed for good. From here to `finish`, the page counts only toward the backlog."""
        if target and (host := self._hosts.pop(target.number, None)) is not None:
            self._pages_at[host] -= 1
            if not self._pages_at[host]:
                del self._pages_at[host]
            self._sent_at.pop(target.number, None)
            self._downloaded.add(target.number)
            self._release(target.number)

    def finish(self, number: int) -> None:
        self._downloaded.discard(number)
        self._release(number)

    def sweep(self) -> None:
        """Take the slots of the requests that have gone unanswered for too long."""
        usual = statistics.median(self._answer_seconds or [MAX_SLOT_SECONDS / 4])
        sent_before = time.monotonic() - min(max(2 * usual, MIN_SLOT_SECONDS), MAX_SLOT_SECONDS)
        for number in [n for n in self._holders if self._sent_at.get(n, sent_before) < sent_before]:
            if self._unanswered() < MAX_UNANSWERED:
                self._silent.add(self._hosts[number])
                self._release(number)

    def hangs(self, target: Target) -> bool:
        """Whether its request hangs, or it waits behind others that do."""
        if target.number in self._sent_at or target.number in self._downloaded:
            return target.number in self._hanging()
        host = host_of(target)
        return host in self._full_hosts() and all(
            number in self._hanging() for number, at in self._hosts.items() if at == host
        )

    def _take_another(self) -> Target | None:
        """Half of each limit is kept for the hosts that have no page under way."""
        if not self._pages_at or len(self._hosts) >= MAX_TAKEN // 2:
            return None
        busy = self._full_hosts() | (self._silent if self._unanswered() >= MAX_UNANSWERED // 2 else set())
        return self._frontier.take(busy) if self._pages_at.keys() - busy else None

    def _full_hosts(self) -> set[str]:
        """A host that has never answered gets no further requests in place of those that hang."""
        hosts = (self._hosts[number] for number in self._hanging())
        hanging = Counter(host for host in hosts if host in self._last_answer_seconds)
        return {
            host
            for host, pages in self._pages_at.items()
            if pages - min(hanging[host], MAX_HANGING_AT_A_HOST) >= self._concurrency
        }

    def _hanging(self) -> set[int]:
        now, usual = time.monotonic(), self._last_answer_seconds
        return {
            number
            for number, sent_at in self._sent_at.items()
            if now - sent_at > max(HANG_SECONDS, 2 * usual.get(self._hosts[number], 0))
        }

    def _unanswered(self) -> int:
        return len(self._sent_at.keys() - self._holders)

    def _release(self, number: int) -> None:
        self._holders.discard(number)
        while self._line and self.has_free():
            waiting, turn = self._line.popleft()
            if not turn.done():
                self._holders.add(waiting)
                turn.set_result(None)
