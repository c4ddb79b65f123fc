"""Decompresses bodies. Scrapy's own middleware passes off a cut-off or corrupt stream as the whole page."""

import sys
import zlib

import brotli
from scrapy import Request
from scrapy.http import Response
from scrapy.responsetypes import responsetypes

from aget.errors import AgetError, Code, Reason
from aget.limits import MAX_BODY_BYTES, body_too_large

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

MAX_CODINGS = 4
# Each stream's end copies all that follows it, so millions of empty streams would take hours.
MAX_BYTES_COPIED = 64 * MAX_BODY_BYTES

_GZIP_MAGIC = b"\x1f\x8b"
_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"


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


def decompress(data: bytes, coding: str) -> bytes:
    try:
        if coding == "br":
            decoder = brotli.Decompressor()
            body, whole = decoder.process(data, output_buffer_limit=MAX_BODY_BYTES + 1), decoder.is_finished()
        elif coding in ("gzip", "x-gzip", "deflate", "zstd"):
            body, whole = _decompress_members(data, coding)
        elif coding in ("compress", "x-compress", "dcb", "dcz"):
            message = f"The body is compressed with {coding}, which aget did not ask for."
            raise AgetError(Code.UNSUPPORTED_CONTENT, message, "Download it with another tool.")
        else:
            # Servers put "identity", "none" and even charsets here.
            return data
    except (zlib.error, brotli.error, zstd.ZstdError):
        body, whole = b"", False
    if len(body) > MAX_BODY_BYTES:
        raise body_too_large()
    if not whole:
        raise AgetError(Reason.INCOMPLETE_BODY, f"The {coding} body is corrupt or cut off.", "Try again.")
    return bytes(body)


def _decompress_members(data: bytes, coding: str) -> tuple[bytes, bool]:
    """A gzip or zstd body can be several streams in a row."""
    # Some servers send deflate without its zlib header.
    bare = coding == "deflate" and (
        int.from_bytes(data[:1]) & 0x0F != 8 or int.from_bytes(data[:2]) % 31 != 0
    )
    body, copied = bytearray(), 0
    while copied < MAX_BYTES_COPIED:
        decoder = zstd.ZstdDecompressor() if coding == "zstd" else zlib.decompressobj(-15 if bare else 47)
        body += decoder.decompress(data, MAX_BODY_BYTES + 1 - len(body))
        data = decoder.unused_data
        copied += len(data)
        if not decoder.eof or len(body) > MAX_BODY_BYTES or not data.startswith((_GZIP_MAGIC, _ZSTD_MAGIC)):
            return bytes(body), decoder.eof
    return b"", False
