"""The targets of a run that are waiting or in flight."""

from collections import deque
from collections.abc import Iterable

from aget.items import Target


class Frontier:
    """A first-in, first-out queue that hands out only so many unfinished targets at a time."""

    def __init__(self, max_in_flight: int) -> None:
        self._max_in_flight = max_in_flight
        self._waiting: deque[Target] = deque()
        self._in_flight: set[int] = set()

    def add(self, targets: Iterable[Target]) -> None:
        self._waiting.extend(targets)

    def take(self) -> Target | None:
        if not self._waiting or not self.has_room():
            return None
        target = self._waiting.popleft()
        self._in_flight.add(target.number)
        return target

    def finish(self, number: int) -> None:
        self._in_flight.discard(number)

    def drain(self) -> list[Target]:
        """Remove and return the targets that have not started."""
        waiting = list(self._waiting)
        self._waiting.clear()
        return waiting

    def has_room(self) -> bool:
        return len(self._in_flight) < self._max_in_flight

    def has_waiting(self) -> bool:
        return bool(self._waiting)
