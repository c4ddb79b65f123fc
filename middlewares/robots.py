"""Applies robots.txt to a crawl's start page and to each redirect. Links are checked before scheduling."""

from scrapy import Request
from scrapy.http import Response

from aget.engine.download.fetch import fetch_of
from aget.engine.run import RunComponent
from aget.engine.scheduler import scheduler_of


class RobotsMiddleware(RunComponent):
    async def process_request(self, request: Request) -> None:
        fetch = fetch_of(request)
        with scheduler_of(self.crawler).dispatcher.suspended_if_waiting(fetch):
            await self.run.hops.check_robots(fetch, request.url)

    async def process_response(self, request: Request, response: Response) -> Response:
        if response.url != request.url:
            await self.run.hops.check_robots(fetch_of(request), response.url)
        return response
