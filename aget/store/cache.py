"""Decides which pages the cache may hold and answer. Processes share it without locks."""

import json
import time
from _blake2 import blake2b  # What hashlib gives, without the 3 ms of loading OpenSSL.
from collections.abc import Iterable
from dataclasses import dataclass, replace

from aget import urls
from aget.envelope import Json, present
from aget.extraction.document import EXTRACTOR_VERSION
from aget.items import Snapshot
from aget.jobs import headers, units, values
from aget.jobs.fetch import DEFAULT_CACHE_TTL, PageOptions
from aget.store.cache_entry import CacheEntry
from aget.store.cache_space import CacheSpace


@dataclass(eq=False, repr=False)
class Lookup:
    status: str
    reason: str
    policy: str
    ttl_seconds: int
    key: str | None = None
    age_seconds: int | None = None
    revalidated: bool = False
    site_ttl_seconds: int | None = None
    """How long the site lets the page be used without asking again, if it insists."""
    stale_site_ttl_seconds: int | None = None
    fresh: Snapshot | None = None
    stale: Snapshot | None = None

    @property
    def invites_storing(self) -> bool:
        return self.status in ("miss", "stale", "refresh")

    def to_json(self) -> Json:
        return {
            "status": self.status,
            "policy": self.policy,
            "eligible": self.key is not None,
            "key": self.key,
            "ttl_seconds": self.ttl_seconds,
            "age_seconds": self.age_seconds,
            "reason": self.reason,
        } | present(revalidated=self.revalidated or None, site_ttl_seconds=self.site_ttl_seconds)


class Cache:
    def __init__(self, options: PageOptions, private: bool = False, refresh: bool = False) -> None:
        self._policy = "refresh" if refresh and options.policy == "auto" else options.policy
        self._options = options
        self._private = private or bool(options.session)
        self._space = CacheSpace()
        self._shaping = [shaping_of(options), *sorted(headers.parsed(options.header).items())]

    def look_up(self, url: str, content_only: bool = False) -> Lookup:
        options = self._options
        ttl = DEFAULT_CACHE_TTL if options.cache_ttl is None else options.cache_ttl
        lookup = Lookup("miss", "cache entry not found", self._policy, ttl)
        if self._policy == "off":
            return replace(lookup, status="disabled", reason="the cache policy is off")
        if options.capture_screenshot:
            return replace(lookup, status="ineligible", reason="a screenshot needs the live page")
        if options.content.markdown_converter:
            return replace(lookup, status="ineligible", reason="your own converter may have changed")
        if self._private or not urls.is_http(url) or url != urls.without_credentials(url):
            return replace(lookup, status="ineligible", reason="only public HTTP(S) pages are cached")
        page = urls.without_fragment(urls.resolve(None, url) or url) + urls.route_fragment(url)
        key = blake2b(json.dumps([page, *self._shaping]).encode(), digest_size=8).hexdigest()
        lookup = replace(lookup, key=key)
        if self._policy == "refresh":
            return replace(lookup, status="refresh", reason="a fresh copy was asked for")
        entry = CacheEntry(self._space, key)
        if not (stored := entry.read(content_only)):
            return lookup
        snapshot, stored_at, site_ttl = stored
        age = time.time() - stored_at
        lookup = replace(lookup, age_seconds=max(0, int(age)))
        if not 0 <= age < ttl:
            reason = "cache entry is older than its ttl"
        elif options.cache_ttl is None and site_ttl is not None and age >= site_ttl:
            reason = "the site asks for revalidation"
        else:
            reason = "cache entry is fresh"
            entry.note_use()
            return replace(lookup, status="hit", reason=reason, fresh=snapshot, site_ttl_seconds=site_ttl)
        return replace(lookup, status="stale", reason=reason, stale=snapshot, stale_site_ttl_seconds=site_ttl)

    def store(self, key: str, snapshot: Snapshot, site_ttl: int | None = None) -> CacheEntry | None:
        """None for a page that is larger than the cache."""
        entry = CacheEntry(self._space, key)
        return entry if entry.write(snapshot, site_ttl) else None

    def forget(self, lookup: Lookup) -> None:
        if lookup.key:
            CacheEntry(self._space, lookup.key).remove()


def shaping_of(options: PageOptions) -> str:
    """Equal whenever one body would give one content."""
    return json.dumps([EXTRACTOR_VERSION, options.render, values.flatten(options.content)])


def age_notes(pages: Iterable[Json], refresh: str = "add --fresh") -> list[str]:
    """A line that tells a reader of the pages that the site was not asked about, if there are any."""
    count = hits = oldest = 0
    for page in pages:
        count += 1
        if (cache := page.get("cache") or {}).get("status") == "hit":
            hits, oldest = hits + 1, max(oldest, cache["age_seconds"])
    if not hits:
        return []
    age = units.duration(oldest)
    if count == 1:
        return [f"From the cache, {age} old. To refresh, {refresh}."]
    return [f"{hits} of {count} pages from the cache, up to {age} old. To refresh, {refresh}."]
