"""A job's state in Redis: one queue, one duplicate filter and one count for all its workers.

scrapy-redis gives the connection. Its queues pickle, and lose a request when the worker that took it
dies, so here a target is JSON and stays leased to its worker until that worker has stored the page.
"""

import contextlib
import functools
import json
import os
import threading
from collections.abc import Callable, Sequence
from typing import Any, ParamSpec, TypeVar

from redis import RedisError
from scrapy.settings import BaseSettings
from scrapy_redis.connection import get_redis_from_settings

from aget.crawling.traversal import VIEW_ROUNDS
from aget.envelope import Json
from aget.errors import AgetError, Code, usage_error
from aget.items import Target

FORMAT = "aget.redis_job.v1"
KEEP_SECONDS = 7 * 86_400
CHUNK = 1000
# In place of a reason, before a key: the link goes last if that key is known.
VIEW_OF = "view of "

P = ParamSpec("P")
T = TypeVar("T")

_KEYS = ("state", "seen", "queue", "leases", "refused", "workers", "passed", "views")
_LOST = "AGETLOST"
# A Redis that restarted empty would else look like a finished job, and give out page numbers again.
_PRELUDE = f"""local {", ".join(_KEYS)} = unpack(KEYS)
if redis.call('HGET', state, 'id') ~= table.remove(ARGV, 1) then return redis.error_reply('{_LOST} job') end
"""
# ARGV: the limit, then for each link its key, its reason for refusal or "", and its target after the number.
_ADMIT = f"""
redis.call('HSET', state, 'limit', ARGV[1])
for i = 2, #ARGV, 3 do
  if redis.call('SADD', seen, ARGV[i]) == 1 then
    local count, reason = tonumber(redis.call('HGET', state, 'scheduled') or 0), ARGV[i + 1]
    if string.sub(reason, 1, {len(VIEW_OF)}) == '{VIEW_OF}' then
      reason = redis.call('SISMEMBER', seen, string.sub(reason, {len(VIEW_OF) + 1})) == 1 and 'view' or ''
    end
    if reason == '' and count >= tonumber(ARGV[1]) then reason = 'limit' end
    if reason == '' then
      redis.call('RPUSH', queue, '[' .. count .. ',' .. ARGV[i + 2])
      redis.call('HSET', state, 'scheduled', count + 1)
    elseif reason == 'view' then
      redis.call('RPUSH', views, ARGV[i + 2])
    elseif reason ~= 'alias' then
      redis.call('HINCRBY', refused, reason, 1)
    end
  end
end"""
_SEED = """
for i = 2, #ARGV do
  if redis.call('SADD', seen, ARGV[i]) == 1 then redis.call('RPUSH', queue, ARGV[i]) end
end
redis.call('HSETNX', state, 'scheduled', ARGV[1])"""
_VIEWS_DUE = f"""
local count = tonumber(redis.call('HGET', state, 'scheduled') or 0)
local room = math.max(0, tonumber(redis.call('HGET', state, 'limit') or 0) - count)
local due = math.min(redis.call('LLEN', views), math.ceil(room / {VIEW_ROUNDS}))"""
# Views have their turn when no page waits, and none is in flight that could add one.
_TAKE = f"""{_VIEWS_DUE}
if due > 0 and redis.call('LLEN', queue) + redis.call('HLEN', leases) == 0 then
  for number = count, count + due - 1 do
    redis.call('RPUSH', queue, '[' .. number .. ',' .. redis.call('LPOP', views))
  end
  redis.call('HSET', state, 'scheduled', count + due)
end
local target = redis.call('LPOP', queue)
if target then redis.call('HSET', leases, target, ARGV[1]) end
return target"""
# Renews this worker for ARGV[2] seconds by Redis's own clock, and requeues what dead workers held.
_BEAT = """
local now = tonumber(redis.call('TIME')[1])
redis.call('HSET', workers, ARGV[1], now + tonumber(ARGV[2]))
local held = redis.call('HGETALL', leases)
for i = 1, #held, 2 do
  if tonumber(redis.call('HGET', workers, held[i + 1]) or 0) < now then
    redis.call('HDEL', leases, held[i])
    redis.call('LPUSH', queue, held[i])
  end
end"""
_GIVE_BACK = """
local held = redis.call('HGETALL', leases)
for i = 1, #held, 2 do
  if held[i + 1] == ARGV[1] then
    redis.call('HDEL', leases, held[i])
    redis.call('LPUSH', queue, held[i])
  end
end"""
_PROGRESS = _VIEWS_DUE + "\nreturn {redis.call('LLEN', queue) + due, redis.call('HLEN', leases)}"


def _explained(method: Callable[P, T]) -> Callable[P, T]:
    @functools.wraps(method)
    def explained(*args: P.args, **kwargs: P.kwargs) -> T:
        try:
            return method(*args, **kwargs)
        except RedisError as error:  # Its message can quote the address, with the password.
            if _LOST in str(error):
                retry = "Restore Redis's data, or start the job again with new folders."
                raise AgetError(Code.BACKEND_UNAVAILABLE, "Redis has lost this job.", retry) from None
            message = f"Redis cannot be used ({type(error).__name__})."
            raise AgetError(
                Code.BACKEND_UNAVAILABLE, message, "Check --redis, then start this worker again."
            ) from None

    return explained


class RedisJob:
    @_explained
    def __init__(self, url: str, name: str, options: Json, defaults: Json, settings: BaseSettings) -> None:
        self.name = name
        own = BaseSettings({"REDIS_URL": url, "REDIS_DECODE_RESPONSES": True})
        own["REDIS_PARAMS"] = settings.getdict("REDIS_PARAMS") | (
            {"password": p} if (p := os.environ.get("AGET_REDIS_PASSWORD")) else {}
        )
        try:
            self._redis = get_redis_from_settings(own)
        except ValueError:
            raise usage_error(
                "--redis is not a Redis URL.", "Give one such as redis://host:6379/0."
            ) from None
        self._keys = {key: f"aget:{{{name}}}:{key}" for key in _KEYS}
        self._worker, self._lease_seconds = os.urandom(8).hex(), settings.getint("AGET_LEASE_SECONDS")
        self._leaving = threading.Event()
        wanted = {"format": FORMAT, **options}
        stored = json.loads(self._first("options", json.dumps(wanted, sort_keys=True)))
        # A job that an earlier release started lacks the options that came later.
        if defaults | stored != defaults | wanted:
            raise usage_error(
                f"The job {name!r} was started with other options.", "Use the same, or another --job."
            )
        self.id = self._first("id", self._worker)

    @_explained
    def join(self) -> None:
        """A thread keeps the leases, so that a slow page is not taken for a dead worker."""
        self._run(_BEAT, self._worker, self._lease_seconds)
        threading.Thread(target=self._beat, daemon=True).start()

    @_explained
    def leave(self) -> None:
        self._leaving.set()
        self._run(_BEAT, self._worker, -1)
        for key in self._keys.values() if self.progress() == (0, 0) else ():
            self._redis.expire(key, KEEP_SECONDS)

    @_explained
    def seed(self, targets: Sequence[Target], total: int) -> None:
        """Every worker does this, and only the first has an effect."""
        for start in range(0, len(targets), CHUNK):
            self._run(_SEED, total, *map(json.dumps, targets[start : start + CHUNK]))

    @_explained
    def admit(self, links: Sequence[tuple[str, str, Target]], limit: int) -> None:
        """Each link's key, its reason for refusal or "", and its target, which gets its number here."""
        for start in range(0, len(links), CHUNK):
            chunk = links[start : start + CHUNK]
            self._run(_ADMIT, limit, *(p for key, why, t in chunk for p in (key, why, json.dumps(t[1:])[1:])))

    @_explained
    def pass_over(self, keys: dict[str, str]) -> None:
        """Links that were refused for now, and may yet be admitted from another page."""
        if keys:
            self._redis.hset(self._keys["passed"], mapping=keys)

    @_explained
    def take(self) -> str | None:
        target: str | None = self._run(_TAKE, self._worker)
        return target

    @_explained
    def give_back(self) -> None:
        """Requeue whatever Redis believes this worker to hold."""
        self._run(_GIVE_BACK, self._worker)

    @_explained
    def finish(self, lease: str) -> None:
        self._redis.hdel(self._keys["leases"], lease)

    @_explained
    def progress(self) -> tuple[int, int]:
        """How many targets wait, and how many are leased."""
        waiting, leased = self._run(_PROGRESS)
        return waiting, leased

    @_explained
    def get(self, field: str) -> str | None:
        value: str | None = self._redis.hget(self._keys["state"], field)
        return value

    @_explained
    def put(self, field: str, value: str) -> None:
        self._redis.hset(self._keys["state"], field, value)

    @_explained
    def refused(self) -> dict[str, int]:
        counts = {reason: int(count) for reason, count in self._redis.hgetall(self._keys["refused"]).items()}
        for key, reason in self._redis.hscan_iter(self._keys["passed"], count=CHUNK):
            if not self._redis.sismember(self._keys["seen"], key):
                counts[reason] = counts.get(reason, 0) + 1
        if views := self._redis.llen(self._keys["views"]):
            counts["view"] = views
        return dict(sorted(counts.items()))

    def _first(self, field: str, value: str) -> str:
        self._redis.hsetnx(self._keys["state"], field, value)
        return self.get(field) or value

    def _beat(self) -> None:
        while not self._leaving.wait(self._lease_seconds / 5):
            with contextlib.suppress(RedisError):  # The worker's own next call reports it.
                self._run(_BEAT, self._worker, self._lease_seconds)

    def _run(self, script: str, *arguments: object) -> Any:
        return self._redis.register_script(_PRELUDE + script)(
            list(self._keys.values()), [self.id, *arguments]
        )
