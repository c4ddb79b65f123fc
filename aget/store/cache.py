"""Decides which pages the cache may hold and answer. Processes share it without locks."""

import json
import time
from _blake2 import blake2b  # What hashlib gives, without the 3 ms of loading OpenSSL.
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Self

from aget import urls
from aget.envelope import Json, present
from aget.extraction.document import EXTRACTOR_VERSION
from aget.items import Snapshot, Validity
from aget.jobs import headers, units, values
from aget.jobs.access_tokens import has_access_token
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
    """How long the site lets the page be used without asking again, if it sets a limit."""
    received_at: float | None = None
    headers: dict[str, str] = field(default_factory=dict)
    stale_headers: dict[str, str] = field(default_factory=dict)
    varies_by_cookie: bool = False
    fresh: Snapshot | None = None
    stale: Snapshot | None = None

    @property
    def invites_storing(self) -> bool:
        return self.status in ("miss", "stale", "refresh")

    def ineligible(self, reason: str) -> Self:
        return type(self)("ineligible", reason, self.policy, self.ttl_seconds)

    def limit_lifetime(self, seconds: int | None) -> None:
        """The shortest lifetime of any hop holds, counted from the first response."""
        self.received_at = self.received_at or time.time()
        if seconds is not None and (self.site_ttl_seconds is None or seconds < self.site_ttl_seconds):
            self.site_ttl_seconds = seconds

    def validity(self) -> Validity:
        return Validity(
            self.received_at or time.time(), self.site_ttl_seconds, self.headers, self.varies_by_cookie
        )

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
        self._private = private or options.has_login
        self._space = CacheSpace()
        self._shaping = [shaping_of(options), *sorted(headers.parsed(options.header).items())]

    def look_up(
        self, url: str, content_only: bool = False, sends_cookie: Callable[[str], bool] = lambda url: False
    ) -> Lookup:
        options = self._options
        ttl = DEFAULT_CACHE_TTL if options.cache_ttl is None else options.cache_ttl
        lookup = Lookup("miss", "cache entry not found", self._policy, ttl)
        if self._policy == "off":
            return replace(lookup, status="disabled", reason="the cache policy is off")
        if options.capture_screenshot:
            return lookup.ineligible("a screenshot needs the live page")
        if options.content.markdown_converter:
            return lookup.ineligible("your own converter may have changed")
        if self._private or not urls.is_http(url) or url != urls.without_credentials(url):
            return lookup.ineligible("only public HTTP(S) pages are cached")
        if has_access_token(url):
            return lookup.ineligible("the address holds an access token")
        page = urls.without_fragment(urls.resolve(None, url) or url) + urls.route_fragment(url)
        key = blake2b(json.dumps([page, *self._shaping]).encode(), digest_size=8).hexdigest()
        lookup = replace(lookup, key=key)
        if self._policy == "refresh":
            return replace(lookup, status="refresh", reason="a fresh copy was asked for")
        entry = CacheEntry(self._space, key)
        if not (stored := entry.read(content_only)):
            return lookup
        snapshot, (received_at, site_ttl, stored_headers, varies_by_cookie) = stored
        if varies_by_cookie and (sends_cookie(url) or sends_cookie(snapshot.final_url)):
            return replace(lookup, reason="the cache entry is for requests without cookies")
        age = time.time() - received_at
        lookup = replace(lookup, age_seconds=max(0, int(age)))
        if not 0 <= age < ttl:
            reason = "cache entry is older than its ttl"
        elif options.cache_ttl is None and site_ttl is not None and age >= site_ttl:
            reason = "the site asks for revalidation"
        else:
            reason = "cache entry is fresh"
            entry.note_use()
            return replace(lookup, status="hit", reason=reason, fresh=snapshot, site_ttl_seconds=site_ttl)
        return replace(lookup, status="stale", reason=reason, stale=snapshot, stale_headers=stored_headers)

    def store(self, key: str, snapshot: Snapshot, validity: Validity) -> CacheEntry | None:
        """None for a page that is larger than the cache, or whose script put a token in its address."""
        if has_access_token(snapshot.final_url):
            self.forget(key)
            return None
        entry = CacheEntry(self._space, key)
        return entry if entry.write(snapshot, validity) else None

    def forget(self, key: str) -> None:
        CacheEntry(self._space, key).remove()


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
