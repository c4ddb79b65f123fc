"""Answers from the cache, revalidates its pages and those of `--since`, and marks what may be stored."""

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from aget import urls
from aget.engine.download.fetch import Fetch, fetch_of
from aget.engine.download.freshness import Freshness, was_just_modified
from aget.engine.download.responses import ask_if_changed, is_at
from aget.engine.run import RunComponent
from aget.jobs import headers
from aget.jobs.access_tokens import has_access_token
from aget.store.cache import Lookup

# The options in the cache key decide these, so they are the same whenever an entry is used.
_FIXED_HEADERS = ("accept", "accept-encoding", "accept-language", "user-agent", "host")


class CacheMiddleware(RunComponent):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._given_headers = headers.parsed(self.run.job.page.header)

    def process_request(self, request: Request) -> Response | None:
        fetch = fetch_of(request)
        if not fetch.target:
            return None
        lookup = fetch.lookup = fetch.lookup or self._look_up(fetch, fetch.target.url)
        if lookup.fresh:
            fetch.snapshot = lookup.fresh
            return Response(lookup.fresh.final_url, flags=["cached"])
        if lookup.key and has_access_token(request.url):
            self.run.cache.forget(lookup.key)
            lookup = fetch.lookup = lookup.ineligible("a redirect's address holds an access token")
        stale = lookup.stale if lookup.stale and _asks_for(request, lookup.stale.final_url) else None
        ask_if_changed(request, stale.etag if stale else None, stale.last_modified if stale else None)
        return None

    def process_response(self, request: Request, response: Response) -> Response:
        fetch = fetch_of(request)
        if (lookup := fetch.lookup) is None or lookup.fresh or response.status >= 400:
            return response
        is_local = urls.origin(request.url) in fetch.local_hops
        if was_just_modified(response):
            del response.headers["Last-Modified"]
            if is_local:  # File servers make the ETag from that same time.
                response.headers.pop("ETag", None)
        if response.status == 304 and lookup.stale and _asks_for(request, lookup.stale.final_url):
            fetch.snapshot = lookup.stale
            lookup.reason, lookup.revalidated = "revalidated: not modified", True
        if lookup.key:
            freshness = Freshness(response, lookup.stale_headers if lookup.revalidated else {})
            lookup.headers = freshness.headers
            lookup.varies_by_cookie |= "cookie" in freshness.vary
            lookup.limit_lifetime(freshness.seconds_left(is_local))
            if reason := freshness.objection() or self._objection_to_vary(request, freshness):
                fetch.keep_out_of_cache()
                self.run.cache.forget(lookup.key)
                lookup.reason = reason
        return response

    def _look_up(self, fetch: Fetch, url: str) -> Lookup:
        lookup = self.run.cache.look_up(url, sends_cookie=lambda url: bool(self.run.replay.jar.header(url)))
        if lookup.key and self._given_headers and urls.origin(url) != urls.origin(fetch.start_url):
            return lookup.ineligible("the given headers, which are in the key, are for another origin")
        return lookup

    def _objection_to_vary(self, request: Request, freshness: Freshness) -> str | None:
        unkeyed = freshness.vary.difference(_FIXED_HEADERS, self._given_headers)
        sent = {name.decode("latin-1").lower() for name in request.headers}
        return f"the response varies by {min(unkeyed & sent)}" if unkeyed & sent else None


def _asks_for(request: Request, url: str) -> bool:
    """A request for a file does not carry the file's address."""
    target = fetch_of(request).target
    return target.url == url if target and urls.is_file(target.url) else is_at(request, url)
