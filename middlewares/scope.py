"""Checks every hop, and the final URL of a cached page, against the run's scope."""

from scrapy import Request
from scrapy.http import Response

from aget.download.fetch import fetch_of
from aget.runtime.run import RunComponent


class ScopeMiddleware(RunComponent):
    def process_request(self, request: Request) -> None:
        if "redirect_urls" in request.meta:  # Scrapy's own mark.
            self.run.hops.check_scope(fetch_of(request), request.url)
        else:  # A journal or a job in Redis may hold targets that an earlier release admitted.
            self.run.hops.check_action(fetch_of(request), request.url)

    def process_response(self, request: Request, response: Response) -> Response:
        if response.url != request.url:
            self.run.hops.check_scope(fetch_of(request), response.url)
        return response
