"""Settles a text response's encoding, so that every later reader gets the same text."""

from scrapy import Request
from scrapy.http import Response, TextResponse

from aget.engine.download.charsets import encoding_of


class CharsetMiddleware:
    def process_response(self, request: Request, response: Response) -> Response:
        # A component that makes a response of text has named the encoding itself.
        if isinstance(response, TextResponse) and not response._encoding:
            response._encoding = encoding_of(response)  # `replace` would first run Scrapy's own detector.
        return response
