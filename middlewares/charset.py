"""Settles a text response's encoding, so that every later reader gets the same text."""

from scrapy import Request
from scrapy.http import Response, TextResponse

from aget.engine.download.responses import header_of
from aget.extraction.charsets import encoding_of


class CharsetMiddleware:
    def process_response(self, request: Request, response: Response) -> Response:
        # A component that makes a response of text has named the encoding itself.
        if isinstance(response, TextResponse) and not response._encoding:
            # `replace` would first run Scrapy's own detector.
            response._encoding = encoding_of(header_of(response, "Content-Type"), response.body)
        return response
