"""Holds a request until the dispatcher lets it go. A cache hit is answered before it gets this far."""

from scrapy import Request
from scrapy.http import Response

from aget import urls
from aget.engine.download.fetch import fetch_of
from aget.engine.politeness import pause_asked
from aget.engine.run import RunComponent
from aget.engine.scheduler import scheduler_of


class PaceMiddleware(RunComponent):
    async def process_request(self, request: Request) -> None:
        if urls.is_http(request.url):
            await scheduler_of(self.crawler).dispatcher.before_request(fetch_of(request), request.url)

    async def process_response(self, request: Request, response: Response) -> Response:
        fetch = fetch_of(request)
        fetch.retry_after = pause_asked(response)
        await scheduler_of(self.crawler).dispatcher.after_response(fetch, request.url)
        return response
