"""Answers from the cache, revalidates stale entries, and marks the responses that may be stored."""

import re
from dataclasses import replace

from scrapy import Request
from scrapy.http import Response

from aget.download.responses import ask_if_changed, is_at
from aget.runtime.run import RunComponent
from aget.store.cache import Lookup

_FORBIDS_STORING = re.compile(rb"(?:^|,)\s*(?:no-store|private)\b", re.IGNORECASE)


class CacheMiddleware(RunComponent):
    def process_request(self, request: Request) -> Response | None:
        meta = request.meta
        if "target" not in meta:
            return None
        if "cache_lookup" not in meta:
            meta["cache_lookup"] = self.run.cache.look_up(meta["target"].url)
            meta["cacheable"] = meta["cache_lookup"].status in ("miss", "stale", "refresh")
        lookup: Lookup = meta["cache_lookup"]
        if lookup.fresh:
            meta["snapshot"] = lookup.fresh
            return Response(lookup.fresh.final_url, flags=["cached"])
        stale = lookup.stale if lookup.stale and is_at(request, lookup.stale.final_url) else None
        ask_if_changed(request, stale.etag if stale else None, stale.last_modified if stale else None)
        return None

    def process_response(self, request: Request, response: Response) -> Response:
        lookup: Lookup | None = request.meta.get("cache_lookup")
        if lookup is None:
            return response
        if response.status < 400 and any(
            map(_FORBIDS_STORING.search, response.headers.getlist("Cache-Control"))
        ):
            request.meta["cacheable"] = False
            self.run.cache.forget(lookup)
            request.meta["cache_lookup"] = replace(
                lookup, reason="the response is marked no-store or private"
            )
        if response.status in (404, 410):
            self.run.cache.forget(lookup)
        if response.status == 304 and lookup.stale and is_at(request, lookup.stale.final_url):
            request.meta["snapshot"] = lookup.stale
            request.meta["cache_lookup"] = replace(
                lookup, reason="revalidated: not modified", revalidated=True
            )
        return response
