"""Follows redirects, and a meta refresh unless the page merely reloads itself."""

from scrapy import Request
from scrapy.downloadermiddlewares import redirect
from scrapy.http import HtmlResponse, Response
from scrapy.utils.response import get_meta_refresh

from aget import urls
from aget.errors import AgetError, Reason


class RedirectMiddleware(redirect.RedirectMiddleware):
    def process_response(self, request: Request, response: Response) -> Request | Response:  # type: ignore[override]
        if not 300 <= response.status < 400:
            return response
        try:
            return super().process_response(request, response)
        except ValueError:
            message = "The page redirected to a malformed address."
            raise AgetError(Reason.BAD_REDIRECT, message, "Check the address in a browser.") from None


class MetaRefreshMiddleware(redirect.MetaRefreshMiddleware):
    def process_response(self, request: Request, response: Response) -> Request | Response:  # type: ignore[override]
        if not isinstance(response, HtmlResponse) or response.status != 200:
            return response
        try:
            _, url = get_meta_refresh(response, ignore_tags=["script", "noscript"])
        except ValueError:
            return response
        if not url or not urls.is_http(url) or urls.without_fragment(url) == response.url:
            return response
        return super().process_response(request, response)
