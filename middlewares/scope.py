"""Checks every hop, and the final URL of a cached page, against the run's scope."""

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import Response

from aget import urls
from aget.engine.download.fetch import fetch_of
from aget.engine.run import RunComponent


class ScopeMiddleware(RunComponent):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        crawler.signals.connect(self._answered, signals.response_downloaded)

    def _answered(self, request: Request) -> None:
        self.run.hops.reach.settle(request.url)

    def process_request(self, request: Request) -> None:
        if urls.is_http(request.url):
            self.run.hops.check_request(fetch_of(request), request.url)
        if "redirect_urls" in request.meta:  # Scrapy's own mark.
            self.run.hops.check_scope(fetch_of(request), request.url)
        else:  # A journal or a job in Redis may hold targets that an earlier release admitted.
            self.run.hops.check_action(fetch_of(request), request.url)

    def process_response(self, request: Request, response: Response) -> Response:
        if snapshot := fetch_of(request).snapshot:
            self.run.hops.check_cached(fetch_of(request), snapshot)
        if response.url != request.url:
            self.run.hops.check_scope(fetch_of(request), response.url)
        return response
