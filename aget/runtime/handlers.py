"""Download handlers: HTTP within a page's time budget, and the user's own `raw:` and `file:` input."""

import mimetypes
import os
import sys
import time

import certifi
from scrapy import Request
from scrapy.core.downloader.handlers.http11 import HTTP11DownloadHandler
from scrapy.crawler import Crawler
from scrapy.http import Response

from aget import urls
from aget.download import http_client
from aget.download.fetch import fetch_of
from aget.errors import AgetError, Reason, timed_out
from aget.jobs import addresses, inputs
from aget.runtime.run import RunComponent


class HttpHandler(RunComponent):
    """Charges each hop and retry to the page's `--timeout`. Waiting for a turn is free."""

    lazy = True

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        if sys.platform != "linux":
            # Elsewhere, the OpenSSL that Twisted uses finds no trusted roots by itself.
            os.environ.setdefault("SSL_CERT_FILE", certifi.where())
        self._http = HTTP11DownloadHandler.from_crawler(crawler)
        http_client.adapt(self._http)

    async def download_request(self, request: Request) -> Response:
        fetch = fetch_of(request)
        if (left := self.run.seconds_left(fetch)) <= 0:
            raise timed_out()
        request.meta["download_timeout"] = left
        started = time.monotonic()
        try:
            return await self.run.halt.unless_stopped(self._download(request))
        finally:
            fetch.seconds_spent += time.monotonic() - started

    async def _download(self, request: Request) -> Response:
        if not self.run.is_raw:
            return await self._http.download_request(request)
        from aget.download import raw_body

        return await raw_body.download(self._http, request, self.run.delivery.output.folder)

    async def close(self) -> None:
        await self._http.close()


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
