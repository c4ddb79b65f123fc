"""Decides how many targets a process works on at a time."""

from aget.crawling.frontier import Frontier
from aget.items import Target


class Slots:
    def __init__(self, frontier: Frontier, room: int) -> None:
        self._frontier, self._room = frontier, room
        self._in_flight: set[int] = set()

    def take(self) -> Target | None:
        if len(self._in_flight) < self._room and (target := self._frontier.take()):
            self._in_flight.add(target.number)
            return target
        return None

    def finish(self, number: int) -> None:
        self._in_flight.discard(number)
