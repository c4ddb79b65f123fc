"""A gzipped file, as opposed to a body that was only compressed for its way."""

import gzip
import io
import mimetypes
import zlib

from scrapy.http import Response

from aget import limits, urls
from aget.engine.download.responses import header_of
from aget.errors import damaged_file


def unpacked(response: Response) -> Response:
    """The response as if the file inside had been served. Any other comes back as it is."""
    if not response.body.startswith(b"\x1f\x8b\x08"):
        return response
    try:
        body = gzip.GzipFile(fileobj=io.BytesIO(response.body)).read(limits.MAX_BODY_BYTES + 1)
    except (OSError, EOFError, zlib.error):
        raise damaged_file("gzipped file") from None
    if len(body) > limits.MAX_BODY_BYTES:
        raise limits.body_too_large()
    declared = header_of(response, "Content-Type") or ""
    named = mimetypes.guess_type(urls.path(response.url))[0] or "application/octet-stream"
    headers = response.headers.copy()
    headers["Content-Type"] = declared if declared.startswith("text/") or "json" in declared else named
    return Response(response.url, status=response.status, headers=headers, body=body, flags=response.flags)
