"""Settles a text response's encoding, so that every later reader gets the same text."""

from scrapy import Request
from scrapy.http import Response, TextResponse

from aget.engine.download.charsets import encoding_of


class CharsetMiddleware:
    def process_response(self, request: Request, response: Response) -> Response:
        # A component that makes a response of text has named the encoding itself.
        if not isinstance(response, TextResponse) or response._encoding:
            return response
        # `replace` would first run Scrapy's own detector.
        kept = {name: getattr(response, name) for name in Response.attributes}
        return type(response)(**kept, encoding=encoding_of(response))
