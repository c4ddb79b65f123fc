"""A job's state in Redis: a queue for each host, one duplicate filter and one count for all its workers.

A target is stored as JSON. It stays leased to its worker until that worker has stored the page, so a worker
that dies loses none.
"""

import contextlib
import functools
import json
import math
import os
import time
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

from scrapy.settings import BaseSettings

from aget import urls
from aget.crawling.frontier import host_of
from aget.engine.distributed import scripts
from aget.engine.distributed.connection import Connection
from aget.envelope import Json
from aget.errors import usage_error
from aget.items import Target
from aget.jobs.backend import without_removed

FORMAT = "aget.redis_job.v2"
EARLIER_FORMAT = "aget.redis_job.v1"
KEEP_SECONDS = 7 * 86_400
CHUNK = 1000

T = TypeVar("T")


class LeasedTarget(NamedTuple):
    target: Target
    stored: str
    """The target as Redis has it, to the byte."""


class RedisJob:
    """While Redis is away, a question gets None, and a change waits for it."""

    def __init__(self, url: str, name: str, options: Json, defaults: Json, settings: BaseSettings) -> None:
        self.name = name
        self.scheduled, self.is_done = 0, False
        """As Redis last said."""
        self._connection = Connection(url, settings)
        self._redis = self._connection.redis
        self._script = functools.cache(lambda text: self._redis.register_script(scripts.PRELUDE + text))
        self._keys = {key: f"aget:{{{name}}}:{key}" for key in scripts.KEYS}
        self._worker, self._lease_seconds = os.urandom(8).hex(), settings.getint("AGET_LEASE_SECONDS")
        self._highest_taken = -1
        self._scope: str | None = None
        self._checked_at = self._lapsed_at = -math.inf
        self.id = self._connection.demand(lambda: self._open(options, defaults))

    def join(self) -> None:
        self._connection.demand(lambda: self._run(scripts.RENEW, self._lease_seconds))
        self._connection.start_heartbeat(self._beat, self._lease_seconds / 5)

    def leave(self) -> None:
        """If Redis is away, this worker's leases end as a dead one's do."""
        self._connection.stop_heartbeat()
        self._ask(scripts.LEAVE, KEEP_SECONDS)
        self.has_work()

    def seed(self, targets: Sequence[Target], total: int) -> None:
        """Every worker does this, and only the first has an effect."""
        for chunk in _chunks(targets):
            self._tell(scripts.SEED, total, *(part for t in chunk for part in (host_of(t), json.dumps(t))))

    def admit(self, links: Sequence[tuple[str, str, Target]], limit: int) -> None:
        """Each link's key, its reason for refusal or "", and its target, which gets its number here."""
        for chunk in _chunks(links):
            parts = ((key, why, host_of(t), json.dumps(t[1:])[1:]) for key, why, t in chunk)
            self._tell(scripts.ADMIT, limit, *(part for link in parts for part in link))

    def pass_over(self, reasons: dict[str, str]) -> None:
        """Links that were refused for now, and may yet be admitted from another page."""
        for chunk in _chunks(list(reasons.items())):
            self._tell(scripts.PASS_OVER, *(part for pair in chunk for part in pair))

    def take(self, busy: Collection[str], held: Collection[str]) -> LeasedTarget | None:
        """The first target of any other host. `held` are the leases that this worker knows of."""
        if self._checked_at != (back_at := self._connection.back_at):
            self._checked_at = back_at
            self._tell(scripts.GIVE_BACK, *held)  # Redis may have given one whose reply was lost.
        if (reply := self._ask(scripts.TAKE, 1, *busy)) == "unsorted":
            self._connection.ask(self._sort)
            reply = self._ask(scripts.TAKE, 0, *busy)
        if not reply:
            if not held:  # A lease that a snapshot brought back would else never end.
                self._ask(scripts.GIVE_BACK)
            return None
        stored, self._scope = reply
        target = _target(stored)
        self._highest_taken = max(self._highest_taken, target.number)
        return LeasedTarget(target, stored)

    def finish(self, stored: str) -> None:
        self._tell(scripts.FINISH, stored)

    def has_work(self) -> bool:
        """Whether a target may still be waiting or leased."""
        if reply := self._ask(scripts.PROGRESS):
            self.scheduled, self.is_done = reply[0], not reply[1]
        return not self.is_done

    def claim_turn(self, host: str, delay: float) -> float | None:
        wait = self._ask(scripts.CLAIM_TURN, host, _milliseconds(delay))
        return None if wait is None else wait / 1000

    def pause(self, host: str, seconds: float) -> None:
        if seconds > 0:
            self._tell(scripts.PAUSE, host, _milliseconds(seconds))

    def paused_for(self, host: str) -> float:
        return (self._ask(scripts.PAUSED_FOR, host) or 0) / 1000

    def scope(self) -> str | None:
        """It comes with each lease, so that no page is expanded without it."""
        return self._scope or self._connection.ask(lambda: self._redis.hget(self._keys["state"], "scope"))

    def set_scope(self, scope: str) -> None:
        self._tell(scripts.SET_SCOPE, scope)

    def refused(self) -> dict[str, int]:
        return self._connection.ask(self._refused) or {}

    def _open(self, options: Json, defaults: Json) -> str:
        wanted = json.dumps({"format": FORMAT, **options}, sort_keys=True)
        self._redis.hsetnx(self._keys["state"], "options", wanted)
        stored = json.loads(self._redis.hget(self._keys["state"], "options") or wanted)
        if stored.pop("format", None) not in (FORMAT, EARLIER_FORMAT):
            message = f"The job {self.name!r} was started by a later release of aget."
            raise usage_error(message, "Upgrade this worker, or use another --job.")
        # A job that an earlier release started lacks the options that came later.
        if defaults | without_removed(stored) != defaults | options:
            message = f"The job {self.name!r} was started with other options."
            raise usage_error(message, "Use the same, or another --job.")
        keys = self._keys.values()
        return str(self._redis.eval(scripts.OPEN, len(keys), *keys, wanted, self._worker))

    def _beat(self) -> None:
        # After an outage every worker looks dead, until it has had time to say otherwise.
        if not self._run(scripts.RENEW, self._lease_seconds):
            self._lapsed_at = time.monotonic()
        if time.monotonic() - max(self._lapsed_at, self._connection.back_at) > self._lease_seconds:
            self._run(scripts.RECLAIM)

    def _sort(self) -> None:
        unsorted = self._redis.lrange(self._keys["queue"], 0, CHUNK - 1)
        self._run(scripts.SORT, *(part for text in unsorted for part in (host_of(_target(text)), text)))

    def _refused(self) -> dict[str, int]:
        counts = Counter({why: int(n) for why, n in self._redis.hgetall(self._keys["refused"]).items()})
        for key, reason in self._redis.hscan_iter(self._keys["passed"], count=CHUNK):
            counts[reason] += not self._redis.sismember(self._keys["seen"], key)
        counts["view"] = self._redis.llen(self._keys["views"])
        return dict(sorted((+counts).items()))

    def _ask(self, script: str, *arguments: object) -> Any:
        return self._connection.ask(lambda: self._run(script, *arguments))

    def _tell(self, script: str, *arguments: object) -> None:
        self._connection.tell(lambda: self._run(script, *arguments))

    def _run(self, script: str, *arguments: object) -> Any:
        known = (self.id, self._worker, self._highest_taken)
        return self._script(script)(list(self._keys.values()), [*known, *arguments])


def _target(stored: str) -> Target:
    with contextlib.suppress(ValueError):
        if urls.is_http((target := Target.from_json(json.loads(stored))).url) and target.number >= 0:
            return target
    raise usage_error("The job's queue holds something that aget did not put there.", "Use another --job.")


def _chunks(items: Sequence[T]) -> Iterator[Sequence[T]]:
    return (items[start : start + CHUNK] for start in range(0, len(items), CHUNK))


def _milliseconds(seconds: float) -> int:
    return math.ceil(min(seconds, KEEP_SECONDS) * 1000)
