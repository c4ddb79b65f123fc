"""A connection to Redis that never holds a worker up for long, and outlasts a restart."""

import math
import os
import threading
import time
from collections import deque
from collections.abc import Callable
from typing import Any, TypeVar

from redis import Redis, RedisError, exceptions
from redis.backoff import NoBackoff
from redis.retry import Retry
from scrapy.settings import BaseSettings

from aget.errors import AgetError, Code, usage_error

T = TypeVar("T")

# A call blocks the reactor, and so Ctrl-C, for at most this long. After that only the heartbeat calls.
REPLY_SECONDS = 1.5
PROBE_SECONDS = 0.2
# What a script replies when the job is not as its worker left it.
LOST, TURNED_BACK = "AGETLOST", "AGETBACK"

_PASSING = (exceptions.ConnectionError, exceptions.TimeoutError, exceptions.ReadOnlyError)
_START_AGAIN = "Check --redis, then start this worker again."


class Connection:
    """While Redis is away, questions get no answer and changes wait in order. A thread watches for it.

    A call whose reply was lost may have run, so each must be harmless when it runs twice.
    """

    def __init__(self, url: str, settings: BaseSettings) -> None:
        params = {
            "socket_timeout": REPLY_SECONDS,
            "socket_connect_timeout": REPLY_SECONDS,
            "decode_responses": True,
            "retry": Retry(NoBackoff(), 0),
        }
        password = {"password": p} if (p := os.environ.get("AGET_REDIS_PASSWORD")) else {}
        try:
            self.redis: Any = Redis.from_url(url, **params | settings.getdict("REDIS_PARAMS") | password)
        except ValueError:
            retry = "Give one such as redis://host:6379/0."
            raise usage_error("--redis is not a Redis URL.", retry) from None
        self.back_at = -math.inf
        """When the last outage ended."""
        self._patience = settings.getfloat("AGET_REDIS_PATIENCE_SECONDS")
        self._away_since: float | None = None
        self._unsent: deque[Callable[[], object]] = deque()
        self._failure: AgetError | None = None
        self._lock, self._closing = threading.Lock(), threading.Event()

    def demand(self, call: Callable[[], T]) -> T:
        """Call Redis or fail at once, as the first calls should if the address is wrong."""
        try:
            return call()
        except RedisError as error:
            raise _explain(error) from None

    def ask(self, call: Callable[[], T]) -> T | None:
        """Read from Redis. During an outage the answer is None."""
        if self._is_away():
            return None
        try:
            return call()
        except RedisError as error:
            self._note(error)
            return None

    def tell(self, call: Callable[[], object]) -> None:
        """Write to Redis. During an outage the write is queued."""
        if not self._is_away():
            try:
                call()
                return
            except RedisError as error:
                self._note(error)
        with self._lock:
            self._away_since = self._away_since or time.monotonic()
            self._unsent.append(call)

    def start_heartbeat(self, beat: Callable[[], object], seconds: float) -> None:
        """Call `beat` every so often, in a thread, so that a busy worker is not taken for a dead one."""
        threading.Thread(target=self._heartbeat, args=(beat, seconds), daemon=True).start()

    def stop_heartbeat(self) -> None:
        self._closing.set()

    def _heartbeat(self, beat: Callable[[], object], seconds: float) -> None:
        last = time.monotonic()
        while not self._closing.wait(min(PROBE_SECONDS, seconds)) and not self._failure:
            if self._away_since or time.monotonic() - last >= seconds:
                last = time.monotonic()
                try:
                    self._catch_up(beat)
                except RedisError as error:
                    self._note(error)

    def _catch_up(self, beat: Callable[[], object]) -> None:
        if self._away_since:
            self.back_at = time.monotonic()
        beat()
        while True:
            with self._lock:
                if not self._unsent:
                    if self._away_since:
                        self.back_at, self._away_since = time.monotonic(), None
                    return
            self._unsent[0]()
            self._unsent.popleft()

    def _note(self, error: RedisError) -> None:
        with self._lock:
            self._away_since = self._away_since or time.monotonic()
            if not _may_pass(error):
                self._failure = self._failure or _explain(error)

    def _is_away(self) -> bool:
        since = self._away_since
        if since and not self._failure and time.monotonic() - since > self._patience:
            message = f"Redis has not answered for {self._patience:g} seconds."
            self._failure = AgetError(Code.BACKEND_UNAVAILABLE, message, _START_AGAIN)
        if self._failure:
            raise self._failure.with_traceback(None)
        return since is not None


def _may_pass(error: RedisError) -> bool:
    if isinstance(error, exceptions.AuthenticationError):
        return False
    return isinstance(error, _PASSING) or str(error).startswith("BUSY ")


def _explain(error: RedisError) -> AgetError:
    """The error's own message can quote the address, with the password."""
    retry = "Restore Redis's data, or start the job again with another --job and new folders."
    if LOST in str(error):
        return AgetError(Code.BACKEND_UNAVAILABLE, "Redis has lost this job.", retry)
    if TURNED_BACK in str(error):
        message = "Redis has gone back to an earlier state of this job, and would give out a number twice."
        return AgetError(Code.BACKEND_UNAVAILABLE, message, retry)
    message = f"Redis cannot be used ({type(error).__name__})."
    return AgetError(Code.BACKEND_UNAVAILABLE, message, _START_AGAIN)
