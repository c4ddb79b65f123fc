"""Checks every hop, and the final URL of a cached page, against the run's scope."""

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from aget import urls
from aget.errors import AgetError, Code
from aget.runtime.run import RunComponent

_WIDENING_FLAGS = {"origin": "--allow-domain or --any-origin", "path": "--any-path", "pattern": "--exclude"}


class ScopeMiddleware(RunComponent):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self.run.hop_checks.append(self._check)

    async def process_request(self, request: Request) -> None:
        if "redirect_urls" in request.meta:
            await self._check(request, request.url)

    async def process_response(self, request: Request, response: Response) -> Response:
        if response.url != request.url:
            await self._check(request, response.url)
        return response

    async def _check(self, request: Request, url: str) -> None:
        if self.run.replay.sessions and not self.run.replay.covers(url) and "login_warnings" in request.meta:
            warning = (
                f"A redirect led to {urls.host(url)}, outside the session's scope, and went on without it."
            )
            if warning not in request.meta["login_warnings"]:
                request.meta["login_warnings"].append(warning)
        if urls.leads_inward(request.meta["start_url"], url):
            raise AgetError(
                Code.EXTRACTION_FAILED,
                f"A public page redirected to the local address {urls.host(url)}.",
                "If you trust it, fetch that address directly.",
            )
        # The start page sets the scope, so its own redirects are free.
        scope = self.run.policy and self.run.policy.scope
        if scope and "target" in request.meta and (reason := scope.redirect_refusal(url)):
            raise AgetError(
                Code.EXTRACTION_FAILED,
                f"The page redirected out of scope ({reason}), to {urls.redacted(url)}.",
                f"To follow it, see {_WIDENING_FLAGS[reason]}." if reason in _WIDENING_FLAGS else None,
            )
