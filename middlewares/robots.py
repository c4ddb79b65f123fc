"""Applies robots.txt to a crawl's start page and to each redirect. Links are checked before scheduling."""

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from aget import urls
from aget.runtime.run import RunComponent


class RobotsMiddleware(RunComponent):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self.run.hop_checks.append(self._check)

    async def process_request(self, request: Request) -> None:
        await self._check(request, request.url)

    async def process_response(self, request: Request, response: Response) -> Response:
        if response.url != request.url:
            await self._check(request, response.url)
        return response

    async def _check(self, request: Request, url: str) -> None:
        if self.run.robots and "target" in request.meta and urls.is_http(url):
            rules = await self.run.robots.rules(url)
            scope = self.run.policy and self.run.policy.scope
            if rules.unreachable and scope and scope.same_origin(url):
                # A resumed run or a late worker, which would else fail every page that is waiting.
                self.run.stop(rules.unreachable)
            if refusal := rules.refusal(url):
                raise refusal.with_traceback(None)
            request.meta["crawl_delay"] = rules.crawl_delay
