"""Retries a page that a busy host turned away, with backoff, as far as the page's time budget goes."""

import time

from scrapy import Request
from scrapy.http import Response

from aget.engine.download.fetch import fetch_of
from aget.engine.run import RunComponent

RETRY_STATUSES = (429, 503)
MAX_RETRIES = 3
FIRST_BACKOFF_SECONDS = 0.5


class RetryMiddleware(RunComponent):
    def process_response(self, request: Request, response: Response) -> Request | Response:
        fetch = fetch_of(request)
        if request.meta.get("dont_retry") or not (response.status in RETRY_STATUSES or fetch.retry_after):
            return response
        pause = max(fetch.retry_after, FIRST_BACKOFF_SECONDS * 2**fetch.retries)
        if fetch.retries >= MAX_RETRIES or pause >= self.run.seconds_left(fetch):
            return response
        fetch.retries += 1
        fetch.seconds_spent += pause
        fetch.retry_at = time.monotonic() + pause
        return request.copy()
