"""The targets of a run that are waiting or in flight."""

from collections import deque
from collections.abc import Sequence
from typing import Protocol

from aget.envelope import Json
from aget.items import Target


class Ledger(Protocol):
    """Where a frontier puts on record the targets that it takes on."""

    def promise(self, targets: Sequence[Target]) -> None: ...

    def has_outcome(self, number: int) -> bool: ...


class Frontier(Protocol):
    scheduled: int
    """How many targets this process has taken on."""

    def seed(self, targets: Sequence[Target], repeats: Sequence[Target] = ()) -> None:
        """The first targets. `repeats` get a row, but no request."""

    def take(self) -> Target | None:
        """The next target, if there is one and there is room for it."""

    def finish(self, number: int) -> None: ...

    def drain(self) -> list[Target]:
        """Remove and return the targets that have not started."""

    def has_waiting(self) -> bool: ...

    def awaits_others(self) -> bool:
        """Whether another process may yet add or give back a target."""

    def close(self) -> Json:
        """What the summary says of the frontier."""


class LocalFrontier:
    """A first-in, first-out queue that hands out only so many unfinished targets at a time."""

    def __init__(self, max_in_flight: int, ledger: Ledger) -> None:
        self._max_in_flight, self._ledger = max_in_flight, ledger
        self._waiting: deque[Target] = deque()
        self._in_flight: set[int] = set()
        self.scheduled = 0

    def seed(self, targets: Sequence[Target], repeats: Sequence[Target] = ()) -> None:
        self._ledger.promise(sorted([*targets, *repeats]))
        self.add([target for target in targets if not self._ledger.has_outcome(target.number)])

    def add(self, targets: Sequence[Target]) -> None:
        self._ledger.promise(targets)
        self._waiting.extend(targets)
        self.scheduled += len(targets)

    def take(self) -> Target | None:
        if not self._waiting or not self.has_room():
            return None
        target = self._waiting.popleft()
        self._in_flight.add(target.number)
        return target

    def finish(self, number: int) -> None:
        self._in_flight.discard(number)

    def drain(self) -> list[Target]:
        waiting = list(self._waiting)
        self._waiting.clear()
        return waiting

    def has_room(self) -> bool:
        return len(self._in_flight) < self._max_in_flight

    def has_waiting(self) -> bool:
        return bool(self._waiting)

    def awaits_others(self) -> bool:
        return False

    def close(self) -> Json:
        return {}
