"""Decompresses bodies. Scrapy's own middleware passes off a cut-off or corrupt stream as the whole page."""

from scrapy import Request
from scrapy.http import Response
from scrapy.responsetypes import responsetypes

from aget.engine.download.compression import decompress
from aget.errors import AgetError, Code

MAX_CODINGS = 4


class CompressionMiddleware:
    def process_request(self, request: Request) -> None:
        request.headers.setdefault("Accept-Encoding", "gzip, deflate, br, zstd")

    def process_response(self, request: Request, response: Response) -> Response:
        codings = b",".join(response.headers.getlist("Content-Encoding")).decode("latin-1").lower()
        if not codings or not response.body:
            return response
        if codings.count(",") >= MAX_CODINGS:
            raise AgetError(
                Code.LIMIT_EXCEEDED, f"The body is compressed more than {MAX_CODINGS} times over."
            )
        body = response.body
        for coding in reversed(codings.split(",")):
            body = decompress(body, coding.strip())
        headers = response.headers.copy()
        del headers["Content-Encoding"]
        kind = responsetypes.from_args(headers=headers, url=response.url, body=body)
        return kind(
            response.url,
            status=response.status,
            headers=headers,
            body=body,
            flags=response.flags,
            ip_address=response.ip_address,
        )
