"""Retries 429 and 503 with backoff, as far as the page's time budget goes. `Retry-After` pauses the host."""

import asyncio
import time
from email.utils import mktime_tz, parsedate_tz

from scrapy import Request
from scrapy.http import Response

from aget import urls
from aget.engine.download.fetch import fetch_of
from aget.engine.run import RunComponent

RETRY_STATUSES = (429, 503)
MAX_RETRIES = 3
FIRST_BACKOFF_SECONDS = 0.5
MAX_PAUSE = 365 * 86_400


class RetryMiddleware(RunComponent):
    async def process_response(self, request: Request, response: Response) -> Request | Response:
        fetch = fetch_of(request)
        if response.status not in RETRY_STATUSES:
            return response
        asked = min(retry_after((response.headers.get("Retry-After") or b"").decode("latin-1")), MAX_PAUSE)
        pause = max(asked, FIRST_BACKOFF_SECONDS * 2**fetch.retries)
        if asked > 0:
            with self.run.stop_signal.on_failure():
                self.run.frontier.pause(urls.host(request.url), asked)
        if fetch.retries >= MAX_RETRIES or pause >= self.run.seconds_left(fetch):
            return response
        # The page still counts at its own host, which so gets fewer requests meanwhile.
        self.run.slots.step_aside(fetch.target)
        await self.run.stop_signal.unless_stopped(asyncio.sleep(pause))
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
