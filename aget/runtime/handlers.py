"""Download handlers: HTTP within a page's time budget, and the user's own `raw:` and `file:` input."""

import mimetypes
import time

from scrapy import Request
from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler
from scrapy.crawler import Crawler
from scrapy.http import Response

from aget import urls
from aget.download import exceptions, http_client, tunnel
from aget.download.fetch import fetch_of
from aget.errors import AgetError, Reason, timed_out
from aget.jobs import addresses, inputs
from aget.network import sandboxes
from aget.network.proxies import Proxy
from aget.runtime.run import RunComponent


class HttpHandler(RunComponent):
    """Charges each hop and retry to the page's `--timeout`. Waiting for a turn is free."""

    lazy = True

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        # By the proxy that their connections tunnel through.
        self._clients: dict[Proxy | None, HTTP11DownloadHandler] = {}

    async def download_request(self, request: Request) -> Response:
        fetch = fetch_of(request)
        if (left := self.run.seconds_left(fetch)) <= 0:
            raise timed_out()
        request.meta["download_timeout"] = left
        started = time.monotonic()
        try:
            return await self.run.halt.unless_stopped(self._download(request))
        except exceptions.FAULTS_ON_THE_WAY as error:
            raise exceptions.explain_on_the_way(error, request.url, fetch.proxy) from None
        finally:
            fetch.seconds_spent += time.monotonic() - started

    async def _download(self, request: Request) -> Response:
        client = self._client(None if "proxy" in request.meta else fetch_of(request).proxy)
        if not self.run.is_raw:
            return await client.download_request(request)
        from aget.download import raw_body

        return await raw_body.download(client, request, self.run.delivery.output.folder)

    async def close(self) -> None:
        for client in self._clients.values():
            await client.close()

    def _client(self, proxy: Proxy | None) -> HTTP11DownloadHandler:
        if proxy not in self._clients:
            sandboxes.check()
            client = self._clients[proxy] = HTTP11DownloadHandler.from_crawler(self.crawler)
            http_client.adapt(client)
            if proxy:
                client._pool = tunnel.TunnelPool(client._pool, proxy, client._contextFactory)
        return self._clients[proxy]


class LocalHandler(RunComponent):
    lazy = True

    async def download_request(self, request: Request) -> Response:
        target = fetch_of(request).target
        assert target is not None
        url = target.url
        if urls.is_raw(url):
            html = url[len("raw:") :].removeprefix("//").encode(errors="replace")
            return Response(request.url, body=html, headers={"Content-Type": "text/html; charset=utf-8"})
        if url == addresses.STANDARD_INPUT:
            return Response(request.url, body=inputs.standard_input())
        if not urls.is_file(url):
            if not urls.is_http(url):
                raise addresses.refusal(url)
            urls.http_url(url)
            raise AgetError(Reason.BAD_URL, "The URL is malformed.", "Check its host and port.")
        try:
            path = inputs.local_path(url)
            if path.exists() and not path.is_file():
                raise ValueError("it is not a regular file")
            body = inputs.read_bytes(path)
        except (OSError, ValueError) as error:
            cause = getattr(error, "strerror", error)
            raise AgetError(
                Reason.FILE_UNREADABLE, f"Cannot read {url}: {cause}.", "Check the path."
            ) from None
        media_type, compression = mimetypes.guess_type(path.name)
        headers = {"Content-Type": media_type} if media_type and not compression else {}
        return Response(request.url, body=body, headers=headers)

    async def close(self) -> None:
        """Nothing stays open between requests."""
