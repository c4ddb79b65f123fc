"""Retries 429 and 503 with backoff, as far as the page's time budget goes."""

import asyncio
import time
from email.utils import mktime_tz, parsedate_tz

from scrapy import Request
from scrapy.http import Response

from aget.download.fetch import fetch_of
from aget.runtime.run import RunComponent

RETRY_STATUSES = (429, 503)
MAX_RETRIES = 3
FIRST_BACKOFF_SECONDS = 0.5


class RetryMiddleware(RunComponent):
    async def process_response(self, request: Request, response: Response) -> Request | Response:
        fetch = fetch_of(request)
        if response.status not in RETRY_STATUSES or fetch.retries >= MAX_RETRIES:
            return response
        asked = retry_after((response.headers.get("Retry-After") or b"").decode("latin-1"))
        pause = max(asked, FIRST_BACKOFF_SECONDS * 2**fetch.retries)
        if pause >= self.run.seconds_left(fetch):
            return response
        # The request keeps its slot meanwhile, so that the run as a whole slows down.
        await self.run.halt.unless_stopped(asyncio.sleep(pause))
        fetch.retries += 1
        fetch.seconds_spent += pause
        return request.copy()


def retry_after(header: str) -> float:
    """The seconds that a Retry-After header asks for, given as a number or as a date."""
    if header.strip().isdecimal():
        return float(header)
    try:
        date = parsedate_tz(header)
        return mktime_tz(date) - time.time() if date else 0
    except (ValueError, OverflowError):
        return 0
