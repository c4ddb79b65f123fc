"""Answers from the cache, revalidates stale entries, and marks the responses that may be stored."""

import re
from dataclasses import replace

from scrapy import Request
from scrapy.http import Response

from aget.download.fetch import fetch_of
from aget.download.freshness import seconds_allowed
from aget.download.responses import ask_if_changed, is_at
from aget.runtime.run import RunComponent

_FORBIDS_STORING = re.compile(rb"(?:^|,)\s*(?:no-store|private)\b", re.IGNORECASE)


class CacheMiddleware(RunComponent):
    def process_request(self, request: Request) -> Response | None:
        fetch = fetch_of(request)
        if not fetch.target:
            return None
        lookup = fetch.lookup = fetch.lookup or self.run.cache.look_up(fetch.target.url)
        if lookup.fresh:
            fetch.snapshot = lookup.fresh
            return Response(lookup.fresh.final_url, flags=["cached"])
        stale = lookup.stale if lookup.stale and is_at(request, lookup.stale.final_url) else None
        ask_if_changed(request, stale.etag if stale else None, stale.last_modified if stale else None)
        return None

    def process_response(self, request: Request, response: Response) -> Response:
        fetch = fetch_of(request)
        if (lookup := fetch.lookup) is None:
            return response
        if response.status < 400:
            is_unchanged = response.status == 304 and "Cache-Control" not in response.headers
            allowed = lookup.stale_site_ttl_seconds if is_unchanged else seconds_allowed(response)
            # A redirect that may change binds the page that it leads to.
            limits = [seconds for seconds in (allowed, lookup.site_ttl_seconds) if seconds is not None]
            lookup.site_ttl_seconds = min(limits, default=None)
        if response.status < 400 and any(
            map(_FORBIDS_STORING.search, response.headers.getlist("Cache-Control"))
        ):
            fetch.keep_out_of_cache()
            self.run.cache.forget(lookup)
            fetch.lookup = replace(lookup, reason="the response is marked no-store or private")
        if response.status in (404, 410):
            self.run.cache.forget(lookup)
        if response.status == 304 and lookup.stale and is_at(request, lookup.stale.final_url):
            fetch.snapshot = lookup.stale
            fetch.lookup = replace(lookup, reason="revalidated: not modified", revalidated=True)
        return response
