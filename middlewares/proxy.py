"""Chooses the proxy anew on each hop, so that `no_proxy` holds after a redirect."""

from scrapy import Request
from scrapy.downloadermiddlewares.httpproxy import HttpProxyMiddleware
from scrapy.http import Response

from aget import urls
from aget.download.fetch import fetch_of
from aget.download.responses import header_of
from aget.network import proxies, sandboxes


class ProxyMiddleware(HttpProxyMiddleware):
    def process_request(self, request: Request) -> None:  # type: ignore[override]
        fetch = fetch_of(request)
        if fetch.proxy:
            fetch.proxy = None
            request.meta.pop("proxy", None)
            request.headers.pop("Proxy-Authorization", None)
        if "proxy" in request.meta:  # The choice of a user's own middleware.
            super().process_request(request)
        elif urls.is_http(request.url):
            fetch.proxy = proxies.for_url(request.url)
        # A tunnel is the download handler's to open.
        if fetch.proxy and fetch.proxy.forwards(request.url):
            request.meta["proxy"] = fetch.proxy.address
            if login := fetch.proxy.authorization:
                request.headers["Proxy-Authorization"] = login

    def process_response(self, request: Request, response: Response) -> Response:
        proxy = fetch_of(request).proxy
        if proxy and sandboxes.is_proxy_block(response.status, header_of(response, "X-Proxy-Error")):
            raise proxy.forbids(urls.host(request.url))
        return response
