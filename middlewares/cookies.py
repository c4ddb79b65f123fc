"""Carries the cookies that sites set through one run. Scrapy's own middleware fetches a suffix list."""

from scrapy import Request
from scrapy.http import Response
from scrapy.http.cookies import CookieJar


class CookiesMiddleware:
    def __init__(self) -> None:
        self._jar = CookieJar()

    def process_request(self, request: Request) -> None:
        request.headers.pop("Cookie", None)
        self._jar.add_cookie_header(request)

    def process_response(self, request: Request, response: Response) -> Response:
        if "Set-Cookie" in response.headers:
            self._jar.extract_cookies(response, request)
        return response
