"""Works out anew on each hop which cookies and headers may go, and keeps the cookies that come back."""

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from aget.engine import logs
from aget.engine.download.fetch import fetch_of
from aget.engine.run import RunComponent


class SessionMiddleware(RunComponent):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        logs.redact_urls(self.run.private)

    def process_request(self, request: Request) -> None:
        replay, fetch, url = self.run.replay, fetch_of(request), request.url
        if fetch.target and fetch.login_headers is None:
            if fetch.target.depth == 0:
                replay.check(fetch.target.url)
            fetch.warnings += replay.warnings(url)
        for name, earlier in (fetch.login_headers or {}).items():
            request.headers.pop(name, None)
            if earlier:
                request.headers[name] = earlier
        headers = replay.headers(url) | replay.typed_headers(fetch.start_url, url)
        if cookies := replay.jar.header(url):
            headers["Cookie"] = cookies
        fetch.login_headers = {name: request.headers.get(name) for name in headers}
        for name, value in headers.items():
            request.headers[name] = value.encode(errors="surrogateescape")

    def process_response(self, request: Request, response: Response) -> Response:
        for value in response.headers.getlist("Set-Cookie"):
            self.run.replay.receive(value.decode(errors="surrogateescape"), request.url)
        return response
