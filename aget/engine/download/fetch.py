"""The one thing that aget puts in `request.meta`."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import IO

from scrapy import Request
from scrapy.http import Response

from aget.extraction.document import Source
from aget.items import Snapshot, Target
from aget.store.cache import Lookup

_KEY = "aget"


@dataclass(eq=False, repr=False)
class Fetch:
    """The state of one download. Its redirects and retries share this object."""

    start_url: str
    """The address that the user gave, which decides where the run may go and with which password."""
    target: Target | None = None
    """None for a file that aget needs for itself, such as robots.txt."""
    seconds_spent: float = 0
    """Charged to `--timeout`. Waiting for a turn is free."""
    max_bytes: int | None = None
    """A lower limit than that on a page."""
    retries: int = 0
    retry_after: float = 0
    """The pause that the last response asked for, in seconds."""
    retry_at: float = 0
    """When the backoff before the next retry ends, by `time.monotonic`."""
    crawl_delay: float = 0
    login_headers: dict[str, bytes | None] | None = None
    """The headers that were for the last hop alone, with what they replaced; None before the first."""
    local_hops: dict[str, str | None] = field(default_factory=dict)
    """The origin of each hop that was local, with the address that it led to, if that is known."""
    lookup: Lookup | None = None
    snapshot: Snapshot | None = None
    """The cache's answer, in place of a body."""
    source: Source | None = None
    """With `--all`, what was last extracted."""
    raw_body: IO[bytes] | None = None
    """With `--raw`, a body that is too large for the response to hold."""
    screenshot: bytes | None = None
    data_urls: frozenset[str] = frozenset()
    """Where the scripts of a rendered page got data."""
    warnings: list[str] = field(default_factory=list)
    """About this fetch. They are not cached."""
    content_warnings: list[str] = field(default_factory=list)
    """About the body. They stay with it in the cache."""
    render: Callable[[Request, Response], Awaitable[Response]] | None = None
    """Set for a web page that was left static. Extraction will tell whether it needs the browser."""
    _is_kept_out: bool = False

    @property
    def is_cacheable(self) -> bool:
        return not self._is_kept_out and self.lookup is not None and self.lookup.invites_storing

    def keep_out_of_cache(self) -> None:
        self._is_kept_out = True

    def meta(self) -> dict[str, "Fetch"]:
        return {_KEY: self}


def fetch_of(request: Request) -> Fetch:
    """A request that a user's own component made gets a new one."""
    if _KEY not in request.meta:
        request.meta[_KEY] = Fetch(request.url)
    fetch: Fetch = request.meta[_KEY]
    return fetch
