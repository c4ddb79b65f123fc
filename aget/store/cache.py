"""Extracted public pages, one checksummed file an entry, shared between processes without locks."""

import contextlib
import json
import time
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from hashlib import blake2b
from pathlib import Path

from aget import urls
from aget.envelope import Json, present
from aget.extraction.document import EXTRACTOR_VERSION, Document, Link, OmittedPart
from aget.items import Snapshot
from aget.jobs import units, values
from aget.jobs.fetch import DEFAULT_CACHE_TTL, PageOptions
from aget.store import files

_CHECKSUM_BYTES = 4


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
        self._folder = files.home() / "cache"
        self._shaping = json.dumps([EXTRACTOR_VERSION, options.render, values.flatten(options.content)])

    def look_up(self, url: str) -> Lookup:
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
        key = blake2b(json.dumps([page, self._shaping]).encode(), digest_size=8).hexdigest()
        lookup = replace(lookup, key=key)
        if self._policy == "refresh":
            return replace(lookup, status="refresh", reason="a fresh copy was asked for")
        if not (entry := self._read(key)):
            return lookup
        stored_at, site_ttl, snapshot = entry
        age = time.time() - stored_at
        lookup = replace(lookup, age_seconds=max(0, int(age)))
        if not 0 <= age < ttl:
            reason = "cache entry is older than its ttl"
        elif options.cache_ttl is None and site_ttl is not None and age >= site_ttl:
            reason = "the site asks for revalidation"
        else:
            reason = "cache entry is fresh"
            return replace(lookup, status="hit", reason=reason, fresh=snapshot, site_ttl_seconds=site_ttl)
        return replace(lookup, status="stale", reason=reason, stale=snapshot, stale_site_ttl_seconds=site_ttl)

    def store(self, key: str, snapshot: Snapshot, site_ttl: int | None = None) -> None:
        times = {"stored_at": time.time(), "site_ttl": site_ttl}
        payload = json.dumps(vars(snapshot) | {"document": vars(snapshot.document)} | times).encode()
        files.make_folder(self._folder)
        files.write_bytes(self._path(key), _checksum(key, payload) + payload)

    def forget(self, lookup: Lookup) -> None:
        if lookup.key:
            with contextlib.suppress(OSError):
                self._path(lookup.key).unlink()

    def _read(self, key: str) -> tuple[float, int | None, Snapshot] | None:
        try:
            data = self._path(key).read_bytes()
            payload = data[_CHECKSUM_BYTES:]
            if data[:_CHECKSUM_BYTES] != _checksum(key, payload):
                return None
            entry = json.loads(payload)
            document = Document(**entry.pop("document"))
            document.links = [Link(*link) for link in document.links]
            document.omitted = [OmittedPart(*part) for part in document.omitted]
            return entry.pop("stored_at"), entry.pop("site_ttl"), Snapshot(document=document, **entry)
        except (OSError, ValueError, TypeError, KeyError):
            return None

    def _path(self, key: str) -> Path:
        return self._folder / f"{key}.page"


def age_notes(pages: Iterable[Json], refresh: str = "add --fresh") -> list[str]:
    """A line that tells a reader of the pages that the site was not asked about, if there are any."""
    caches = [page.get("cache") or {} for page in pages]
    ages = [cache["age_seconds"] for cache in caches if cache.get("status") == "hit"]
    if not ages:
        return []
    age = units.duration(max(ages))
    if len(caches) == 1:
        return [f"From the cache, {age} old. To refresh, {refresh}."]
    return [f"{len(ages)} of {len(caches)} pages from the cache, up to {age} old. To refresh, {refresh}."]


def _checksum(key: str, payload: bytes) -> bytes:
    return zlib.crc32(payload, zlib.crc32(key.encode())).to_bytes(_CHECKSUM_BYTES)
