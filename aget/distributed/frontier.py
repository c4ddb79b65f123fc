"""The frontier and the traversal of a worker that shares its job through Redis."""

import contextlib
import json
import zlib
from collections.abc import Callable, Sequence

from scrapy.settings import BaseSettings

from aget import urls
from aget.crawling.frontier import Frontier
from aget.crawling.policy import Found, LinkPolicy, key_of
from aget.crawling.scope import Scope
from aget.crawling.traversal import PASSING_REASONS
from aget.distributed.redis_job import RedisJob
from aget.envelope import Json
from aget.errors import usage_error
from aget.items import Target
from aget.jobs import values
from aget.jobs.fetch import BatchJob, CrawlJob

# Each worker may have its own; all other options must agree.
_OWN_OPTIONS = (
    "output_dir concurrency delay timeout jsonl redis file urls fresh cache_policy cache_ttl".split()
)
MAX_KNOWN_LINKS = 200_000


def connect(job: BatchJob | CrawlJob, targets: Sequence[Target], settings: BaseSettings) -> RedisJob:
    if not all(urls.is_http(t.url) and t.url == urls.without_credentials(t.url) for t in targets):
        raise usage_error(
            "--redis takes only HTTP(S) URLs without a password.", "Fetch the others on their own."
        )
    options = {
        name: value for name, value in values.flatten(job).items() if name not in _OWN_OPTIONS and value
    }
    options["targets"] = zlib.crc32(json.dumps(targets).encode())
    return RedisJob(job.redis or "", job.job or "", options, settings)


class SharedFrontier(Frontier):
    def __init__(
        self, max_in_flight: int, shared: RedisJob, on_take: Callable[[Sequence[Target]], None]
    ) -> None:
        super().__init__(max_in_flight)
        self._shared, self._on_take = shared, on_take
        self._leases: dict[int, str] = {}

    def take(self) -> Target | None:
        if not self._waiting and self.has_room() and (lease := self._shared.take()):
            target = _leased_target(lease)
            if target.number not in self._leases:  # Else this worker was taken for dead, and has it still.
                self._leases[target.number] = lease
                self._on_take([target])
                self.add([target])
        if not self._leases:
            # A lease whose reply was lost, or that a snapshot brought back, would else never end.
            self._shared.give_back()
        return super().take()

    def finish(self, number: int) -> None:
        super().finish(number)
        if lease := self._leases.pop(number, None):
            self._shared.finish(lease)


def _leased_target(lease: str) -> Target:
    with contextlib.suppress(ValueError):
        if urls.is_http((target := Target.from_json(json.loads(lease))).url):
            return target
    raise usage_error("The job's queue holds something that aget did not put there.", "Use another --job.")


class SharedTraversal:
    """As `Traversal`, but in the order that pages finish: workers cannot wait for each other."""

    def __init__(self, policy: LinkPolicy, job: CrawlJob, shared: RedisJob) -> None:
        self.policy, self._job, self._shared = policy, job, shared
        self.known: set[str] = set()

    def learn_scope(self) -> None:
        """From the worker that fetched the start page."""
        if self.policy.scope is None and (stored := self._shared.get("scope")):
            self.policy.scope = Scope(self._job.links, self._job.url, **json.loads(stored))

    async def advance(self, found: Found) -> list[Target]:
        self.policy.take_in(found)
        if found.final_url is None or self.policy.scope is None:
            return []
        if found.number == 0:
            self._shared.put("scope", json.dumps(self.policy.scope.to_json()))
        own = [found.final_url, *[urls.resolve(None, self._job.url) or ""] * (found.number == 0)]
        decided = [(key_of(url), "alias", Target(0, url)) for url in own]
        passed = {}
        for link in found.links:
            reason = self.policy.refusal(link, found) or (
                "" if await self.policy.robots_allow(link) else "robots"
            )
            # Another worker may be about to find a shorter way there.
            if reason in (*PASSING_REASONS, "depth"):
                passed[key_of(link)] = reason
            else:
                decided.append((key_of(link), reason, Target(0, link, found.depth + 1, found.final_url)))
        self._shared.pass_over(passed)
        self._shared.admit(decided, self._job.limit)
        if len(self.known) > MAX_KNOWN_LINKS:
            self.known.clear()
        self.known.update(target.url for _, _, target in decided)
        return []

    def summary(self) -> Json:
        self.learn_scope()
        return {"scope": self.policy.scope and self.policy.scope.to_json(), "refused": self._shared.refused()}
