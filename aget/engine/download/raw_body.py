"""`--raw`: a download whose body goes to disk as it arrives."""

import tempfile
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import IO

from scrapy import Request
from scrapy.http import Response

from aget import limits, urls
from aget.engine.download.fetch import fetch_of
from aget.engine.download.responses import header_of
from aget.errors import AgetError, Code
from aget.network.failures import BodyTooLarge

# A body up to this size stays in the response, where a login form or a bot check can be seen.
MAX_BYTES_HELD = 4 * 1024 * 1024

# Writes at most so many bytes of a body to a file, and returns the response without it.
Send = Callable[[Request, IO[bytes], int], Awaitable[Response]]


async def download(send: Send, request: Request, folder: Path) -> Response:
    # It has no name, so a download that fails or is killed leaves nothing behind.
    file = tempfile.SpooledTemporaryFile(MAX_BYTES_HELD, dir=str(folder))  # noqa: SIM115
    request.headers["Accept-Encoding"] = "identity"
    try:
        response = await send(request, file, limits.MAX_RAW_BYTES)
    except BodyTooLarge:
        message = f"The body is larger than {limits.MAX_RAW_BYTES // 2**30} GB, the limit of --raw."
        raise AgetError(Code.LIMIT_EXCEEDED, message, "Download it with another tool.") from None
    if urls.path(request.url).lower().endswith((".gz", ".tgz")):
        # Servers call such a file's own packing an encoding. Browsers save it packed too.
        response.headers.pop("Content-Encoding", None)
    size, body = file.tell(), b""
    file.seek(0)
    if size <= MAX_BYTES_HELD or response.status >= 300 or _is_encoded(response):
        with file:
            body = file.read(limits.MAX_BODY_BYTES + 1)
        if len(body) > limits.MAX_BODY_BYTES:
            message = f"The server insists on compressing the body, and it exceeds {len(body) // 2**20} MB."
            raise AgetError(Code.LIMIT_EXCEEDED, message, "Download it with another tool.")
    else:
        fetch_of(request).raw_body = file
    # As plain bytes, so that no meta refresh leads away from them.
    return response.replace(body=body)


def _is_encoded(response: Response) -> bool:
    coding = (header_of(response, "Content-Encoding") or "").lower()
    return any(name in coding for name in ("gzip", "deflate", "br", "zstd", "compress"))
