"""Applies robots.txt to a crawl's start page and to each redirect. Links are checked before scheduling."""

from scrapy import Request
from scrapy.http import Response

from aget.engine.download.fetch import fetch_of
from aget.engine.run import RunComponent


class RobotsMiddleware(RunComponent):
    async def process_request(self, request: Request) -> None:
        fetch = fetch_of(request)
        with self.run.slots.aside_if_waiting(fetch.target):
            await self.run.hops.check_robots(fetch, request.url)

    async def process_response(self, request: Request, response: Response) -> Response:
        if response.url != request.url:
            await self.run.hops.check_robots(fetch_of(request), response.url)
        return response
