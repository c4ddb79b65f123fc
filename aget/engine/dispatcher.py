"""Decides which request may be sent next.

Each page has a lease from when it leaves the frontier until it is stored. A lease needs one of the
`--concurrency` slots to send a request or to use its answer, and gives the slot up while it waits.
"""

import asyncio
import contextlib
import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from aget import urls
from aget.crawling.frontier import Frontier, host_of
from aget.engine.download.fetch import Fetch
from aget.engine.politeness import MAX_CRAWL_DELAY, AdaptiveLimit, crawl_delay_too_long, host_paused
from aget.engine.stop_signal import StopSignal
from aget.errors import Interrupted
from aget.items import Target

# Pages that may be downloading or awaiting extraction, for each unit of concurrency.
BACKLOG_FACTOR = 4
# An unanswered request gives up its slot after twice the usual latency, within these bounds.
MIN_SLOT_SECONDS, MAX_SLOT_SECONDS = 0.4, 2.0
RECENT_ANSWERS = 15
# After this long it hangs, unless its host is always slow, and the host's other pages go on.
HANG_SECONDS = 2.5
MAX_HANGING_AT_A_HOST = 4
# Limits on the open requests that have no slot, and on all pages that are not yet downloaded.
MAX_UNANSWERED, MAX_LEASES = 200, 2000
# A host can ask for a pause, even of another worker, while a request waits out a long delay.
RECHECK_SECONDS = 1


class Pacing(NamedTuple):
    concurrency: int
    delay: float = 0
    timeout: float = 0
    """A page does not wait for a pause that is longer than this."""
    adapts: bool = False
    """Whether a host that slows down gets fewer requests at once."""
    keeps_order: bool = False
    """Whether pages start strictly in order, as `--fail-fast` needs."""
    is_shared: bool = False


@dataclass(eq=False)
class _Host:
    limit: AdaptiveLimit
    leases: set["_Lease"] = field(default_factory=set)
    queue: asyncio.Lock = field(default_factory=asyncio.Lock)
    """Requests wait out the host's delay one at a time, in the order that they came."""
    latency: float | None = None
    is_silent: bool = False
    """Whether a request has lost its slot here since the last answer."""

    def is_full(self) -> bool:
        """A host that has never answered gets no further requests in place of those that hang."""
        hanging = 0 if self.latency is None else sum(lease.hangs() for lease in self.leases)
        return len(self.leases) - min(hanging, MAX_HANGING_AT_A_HOST) >= self.limit.value


@dataclass(eq=False)
class _Lease:
    host: _Host
    sent_at: float | None = None
    """Set while a request is open. `timer` runs for as long."""
    timer: asyncio.TimerHandle | None = None

    def seconds_until_hanging(self) -> float:
        assert self.sent_at is not None
        return self.sent_at + max(HANG_SECONDS, 2 * (self.host.latency or 0)) - time.monotonic()

    def hangs(self) -> bool:
        return self.sent_at is not None and self.seconds_until_hanging() <= 0


class Dispatcher:
    """A request that is no page's, such as that for robots.txt, keeps to delays but needs no slot."""

    def __init__(
        self, frontier: Frontier, pacing: Pacing, stop_signal: StopSignal, wake: Callable[[], None]
    ) -> None:
        """`wake` is called whenever `take` may have a new answer."""
        self._frontier, self._pacing, self._stop_signal, self._wake = frontier, pacing, stop_signal, wake
        self._hosts = defaultdict[str, _Host](lambda: _Host(AdaptiveLimit(pacing.concurrency)))
        self._active_hosts: dict[str, _Host] = {}
        self._leases: dict[int, _Lease] = {}  # By page number, until the page is downloaded.
        self._backlog: set[int] = set()  # Pages that are downloaded but not yet stored.
        self._slot_holders: set[_Lease] = set()
        self._slot_queue: deque[tuple[_Lease, asyncio.Future[None]]] = deque()
        self._latencies: deque[float] = deque(maxlen=RECENT_ANSWERS)

    def take(self) -> Target | None:
        """Lease the next page, with a slot. Hosts that have no page under way go first."""
        if not self.has_free_slot() or len(self._leases) >= MAX_LEASES:
            return None
        if self._pacing.keeps_order:
            has_room = len(self._leases) + len(self._backlog) < self._pacing.concurrency
            target = self._frontier.take() if has_room else None
        else:
            target = self._frontier.take(self._active_hosts.keys()) or self._take_at_active_host()
        if target:
            name = host_of(target)
            host = self._active_hosts[name] = self._hosts[name]
            lease = self._leases[target.number] = _Lease(host)
            host.leases.add(lease)
            self._slot_holders.add(lease)
        return target

    def has_free_slot(self) -> bool:
        used, slots = len(self._slot_holders), self._pacing.concurrency
        return used < slots and used + len(self._backlog) < slots * BACKLOG_FACTOR

    def hangs(self, target: Target) -> bool:
        """Whether the page's request hangs, or it waits behind others that all do."""
        if (lease := self._leases.get(target.number)) and lease.sent_at:
            return lease.hangs()
        host = self._active_hosts.get(host_of(target))
        if not host or target.number in self._backlog:
            return False
        return host.is_full() and all(lease.hangs() for lease in host.leases)

    def unfinished(self) -> set[int]:
        """The numbers of the pages that have started and are not yet stored."""
        return self._leases.keys() | self._backlog

    def suspend(self, fetch: Fetch) -> None:
        """The page has to wait, so another may have its slot."""
        self._release(self._lease(fetch))

    @contextlib.contextmanager
    def suspended_if_waiting(self, fetch: Fetch) -> Iterator[None]:
        """Around an `await` that seldom has to wait."""
        call = asyncio.get_running_loop().call_soon(self.suspend, fetch)
        try:
            yield
        finally:
            call.cancel()

    def try_resume(self, fetch: Fetch) -> bool:
        """Give the page a slot if one is free. True means that it may go on."""
        if (lease := self._lease(fetch)) and self.has_free_slot():
            self._slot_holders.add(lease)
        return lease is None or lease in self._slot_holders

    async def before_request(self, fetch: Fetch, url: str) -> None:
        """Return when the request may leave."""
        await self._stop_signal.unless_stopped(self._wait_for_turn(fetch, urls.host(url)))
        if lease := self._lease(fetch):
            lease.sent_at = time.monotonic()
            recent = sorted(self._latencies) or [MAX_SLOT_SECONDS / 4]
            patience = min(max(2 * recent[len(recent) // 2], MIN_SLOT_SECONDS), MAX_SLOT_SECONDS)
            self._watch(lease, 0 if lease.host.is_silent else patience)

    async def after_response(self, fetch: Fetch, url: str) -> None:
        """Return when the page has a slot again, since it may need a browser next."""
        if fetch.retry_after:
            with self._stop_signal.on_failure():
                self._frontier.pause(urls.host(url), fetch.retry_after)
        if (lease := self._lease(fetch)) and lease.sent_at:
            latency = time.monotonic() - lease.sent_at
            self._latencies.append(latency)
            lease.host.latency, lease.host.is_silent = latency, False
            if self._pacing.adapts:
                lease.host.limit.observe(lease.sent_at, latency)
            self._stop_watching(lease)
        if not self.try_resume(fetch):
            await self._stop_signal.unless_stopped(self._resume(fetch))

    def downloaded(self, fetch: Fetch) -> None:
        """The page has its last response or its error. Until `finish`, it counts only as backlog."""
        if fetch.target and (lease := self._leases.pop(fetch.target.number, None)):
            self._stop_watching(lease)
            lease.host.leases.remove(lease)
            if not lease.host.leases:
                del self._active_hosts[host_of(fetch.target)]
            self._backlog.add(fetch.target.number)
            self._slot_holders.discard(lease)
            self._hand_out_slots()

    def finish(self, number: int) -> None:
        self._backlog.discard(number)
        self._hand_out_slots()

    def _lease(self, fetch: Fetch) -> _Lease | None:
        return self._leases.get(fetch.target.number) if fetch.target else None

    def _take_at_active_host(self) -> Target | None:
        """Half of each limit is kept for the hosts that have no page under way."""
        if len(self._leases) >= MAX_LEASES // 2:
            return None
        is_crowded = self._unanswered() >= MAX_UNANSWERED // 2
        hosts = self._active_hosts
        busy = {name for name, host in hosts.items() if host.is_full() or (is_crowded and host.is_silent)}
        return self._frontier.take(busy) if len(busy) < len(hosts) else None

    async def _wait_for_turn(self, fetch: Fetch, name: str) -> None:
        queue = self._hosts[name].queue
        with self.suspended_if_waiting(fetch):
            if (backoff := fetch.retry_at - time.monotonic()) > 0:
                await asyncio.sleep(backoff)
            await queue.acquire()
        try:
            # The slot comes first, so that each delay starts when a request really leaves.
            await self._resume(fetch)
            while seconds := self._claim_turn(name, fetch.crawl_delay):
                self.suspend(fetch)
                await asyncio.sleep(min(seconds, RECHECK_SECONDS))
                await self._resume(fetch)
        finally:
            queue.release()

    def _claim_turn(self, name: str, crawl_delay: float) -> float:
        """The seconds left to wait. A wait that is too long fails the page instead."""
        pacing, seconds, pause = self._pacing, 0.0, 0.0
        with self._stop_signal.on_failure():
            if seconds := self._frontier.claim_turn(name, max(crawl_delay, pacing.delay)):
                pause = self._frontier.paused_for(name)
        if self._stop_signal.is_stopped:
            raise Interrupted
        if pause > pacing.timeout:
            raise host_paused(name, pause, pacing.is_shared)
        if crawl_delay > MAX_CRAWL_DELAY and seconds > max(pacing.delay, pause):
            raise crawl_delay_too_long()
        return seconds

    async def _resume(self, fetch: Fetch) -> None:
        """Wait for a slot, ahead of the pages that have not started."""
        if not self.try_resume(fetch) and (lease := self._lease(fetch)):
            self._slot_queue.append((lease, granted := asyncio.get_running_loop().create_future()))
            await granted

    def _release(self, lease: _Lease | None) -> None:
        if lease in self._slot_holders:
            self._slot_holders.remove(lease)
            self._hand_out_slots()

    def _hand_out_slots(self) -> None:
        while self._slot_queue and self.has_free_slot():
            lease, granted = self._slot_queue.popleft()
            if not granted.cancelled():
                self._slot_holders.add(lease)
                granted.set_result(None)
        self._wake()

    def _watch(self, lease: _Lease, seconds: float) -> None:
        if lease.timer:
            lease.timer.cancel()
        lease.timer = asyncio.get_running_loop().call_later(seconds, self._on_no_answer, lease)

    def _stop_watching(self, lease: _Lease) -> None:
        if lease.timer:
            lease.timer.cancel()
        lease.sent_at = lease.timer = None

    def _on_no_answer(self, lease: _Lease) -> None:
        """Take the request's slot, and come back at the moment when it starts to hang."""
        if lease in self._slot_holders and self._unanswered() < MAX_UNANSWERED:
            lease.host.is_silent = True
            self._release(lease)
        if lease in self._slot_holders:
            self._watch(lease, MIN_SLOT_SECONDS)
        elif (seconds := lease.seconds_until_hanging()) > 0:
            self._watch(lease, min(seconds, HANG_SECONDS))
        self._wake()

    def _unanswered(self) -> int:
        return sum(1 for lease in self._leases.values() if lease.sent_at and lease not in self._slot_holders)
