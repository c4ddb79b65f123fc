"""Chooses the proxy anew on each hop, so that `no_proxy` holds after a redirect."""

from scrapy import Request
from scrapy.downloadermiddlewares.httpproxy import HttpProxyMiddleware
from scrapy.http import Response


class ProxyMiddleware(HttpProxyMiddleware):
    def process_request(self, request: Request) -> Request | Response | None:  # type: ignore[override]
        if request.meta.pop("_scheme_proxy", None):
            request.meta.pop("proxy", None)
        return super().process_request(request)
