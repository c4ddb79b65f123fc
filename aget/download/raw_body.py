"""`--raw`: a download whose body goes to disk as it arrives. Scrapy has no public hook for that."""

import tempfile
from pathlib import Path
from typing import IO, Any

from scrapy import Request
from scrapy.core.downloader.handlers import http11
from scrapy.exceptions import DownloadCancelledError
from scrapy.http import Response

from aget import limits, urls
from aget.download.fetch import fetch_of
from aget.download.responses import header_of
from aget.errors import AgetError, Code, io_error

# A body up to this size stays in the response, where a login form or a bot check can be seen.
MAX_BYTES_HELD = 4 * 1024 * 1024

_SPOOL = "aget_spool"


async def download(handler: http11.HTTP11DownloadHandler, request: Request, folder: Path) -> Response:
    http11._ResponseReader = _SpoolingReader  # type: ignore[misc]
    # It has no name, so a download that fails or is killed leaves nothing behind.
    file = tempfile.SpooledTemporaryFile(MAX_BYTES_HELD, dir=str(folder))  # noqa: SIM115
    spool = _Spool(file)
    meta = request.meta | {_SPOOL: spool, "download_maxsize": limits.MAX_RAW_BYTES}
    sent = request.replace(meta=meta)
    sent.headers["Accept-Encoding"] = "identity"
    try:
        response = await handler.download_request(sent)
    except DownloadCancelledError:
        message = f"The body is larger than {limits.MAX_RAW_BYTES // 2**30} GB, the limit of --raw."
        raise AgetError(Code.LIMIT_EXCEEDED, message, "Download it with another tool.") from None
    if spool.error:
        raise io_error(spool.error)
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
    return Response(response.url, status=response.status, headers=response.headers, body=body)


def _is_encoded(response: Response) -> bool:
    coding = (header_of(response, "Content-Encoding") or "").lower()
    return any(name in coding for name in ("gzip", "deflate", "br", "zstd", "compress"))


class _Spool:
    """Stands in for the buffer in which Scrapy collects a body."""

    def __init__(self, file: IO[bytes]) -> None:
        self.file = file
        self.error: OSError | None = None

    def write(self, data: bytes) -> None:
        try:
            self.file.write(data)
        except OSError as error:
            self.error = error

    def truncate(self, size: int) -> None:
        self.file.truncate(size)

    def getvalue(self) -> bytes:
        return b""


class _SpoolingReader(http11._ResponseReader):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._spool = self._request.meta.get(_SPOOL)
        self._bodybuf = self._spool or self._bodybuf

    def dataReceived(self, data: bytes) -> None:
        super().dataReceived(data)
        if self._spool and self._spool.error and not self._finished.called:
            self._finish_response()
            self.transport.stopProducing()  # type: ignore[union-attr]
