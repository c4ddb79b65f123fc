"""Makes Twisted's HTTP client read responses as a browser does. It has no public hooks for any of this."""

# mypy: allow-untyped-calls

import re
from typing import Any, cast

from scrapy.core.downloader.handlers import http11
from twisted.internet.error import ConnectionDone
from twisted.protocols.tls import TLSMemoryBIOProtocol
from twisted.python.failure import Failure
from twisted.web._newclient import ResponseFailed
from twisted.web.http import _DataLoss, _IdentityTransferDecoder

from aget.download import certificates
from aget.download.tls import Policy
from aget.limits import MAX_HEADER_BYTES

_HEADER_NAME = re.compile(rb"[!#$%&'*+.^_`|~0-9a-z-]+")
_CONTROL_BYTES = re.compile(rb"[\x00-\x08\x0a-\x1f\x7f]")
_LENGTH = re.compile(rb"[0-9]{1,30}(?:\s*,\s*[0-9]{1,30})*")
_CODINGS_WITH_AN_END = (b"gzip", b"x-gzip", b"deflate", b"br", b"zstd")
_TAIL_BYTES = 64


def adapt(handler: http11.HTTP11DownloadHandler) -> None:
    handler._pool._factory = _Factory
    scrapys: Any = handler._contextFactory
    if getattr(scrapys, "_verify_certificates", False):
        handler._contextFactory = cast(Any, Policy(scrapys._get_cert_options_kwargs()))


class _Parser(http11._LenientHTTPClientParser):
    # Twisted's 16 KB is less than the Content-Security-Policy of some sites.
    MAX_LENGTH = MAX_HEADER_BYTES
    _tail = b""

    def lineReceived(self, line: bytes) -> None:
        continues_nothing = self._partialHeader is None and line.startswith((b" ", b"\t"))
        if not continues_nothing:
            super().lineReceived(line)

    def headerReceived(self, name: bytes, value: bytes) -> None:
        """A header that makes no sense is passed over."""
        name, value = name.strip().lower(), _CONTROL_BYTES.sub(b" ", value).strip()
        if name == b"transfer-encoding":
            if b"chunked" not in value.lower():
                return
            value = b"chunked"
        if name == b"content-length" and not _LENGTH.fullmatch(value):
            # The next header may have been indented, which joins it to this one.
            if not (joined := re.match(rb"([0-9]{1,30})\s+\D", value)):
                return
            value = joined[1]
        if _HEADER_NAME.fullmatch(name):
            super().headerReceived(name, value)

    def rawDataReceived(self, data: bytes) -> None:
        self._tail = (self._tail + data[-_TAIL_BYTES:])[-_TAIL_BYTES:]
        super().rawDataReceived(data)

    def connectionLost(self, reason: Failure | None = None) -> None:
        """A body with no stated length ends with its connection. Twisted takes a reset for such an end."""
        decoder = self.bodyDecoder
        has_no_length = isinstance(decoder, _IdentityTransferDecoder) and decoder.contentLength is None
        if has_no_length and reason and not reason.check(ConnectionDone) and self._needs_a_clean_end():
            loss = ResponseFailed([reason, Failure(_DataLoss())], self.response)
            self.response._bodyDataFinished(Failure(loss))
        else:
            super().connectionLost(reason)

    def _needs_a_clean_end(self) -> bool:
        """Some servers reset every connection, so a body that shows its own end is believed."""
        coding = self.headers.getRawHeaders(b"content-encoding", [b""])[-1].lower()
        shows_its_end = coding in _CODINGS_WITH_AN_END or self._tail.rstrip().lower().endswith(b"</html>")
        return self.response.code < 300 and not shows_its_end


class _Protocol(http11._LenientHTTP11ClientProtocol):
    _is_watched = False

    def request(self, request: Any) -> Any:
        # In Scrapy's own tunnel, TLS starts on a transport that is already there.
        for layer in (self.transport, getattr(self.transport, "protocol", None)):
            if isinstance(layer, TLSMemoryBIOProtocol) and not self._is_watched:
                self._is_watched = True
                tell_why_it_ends(layer)
        response = super().request(request)
        self._parser.__class__ = _Parser
        return response


class _Factory(http11._LenientHTTP11ClientFactory):
    def buildProtocol(self, addr: Any) -> _Protocol:
        return _Protocol(self._quiescentCallback)


def tell_why_it_ends(tls: Any) -> None:
    """Twisted gives one reason for every bad certificate, and one for a reset and a plain close alike."""
    connection_lost = tls.connectionLost

    def with_reason(reason: Failure) -> None:
        del tls.connectionLost
        if tls._reason is None:
            # Many servers close without TLS's own goodbye, and some reset after it.
            if tls._handshakeDone and (tls._lostTLSConnection or reason.check(ConnectionDone)):
                tls._reason = Failure(ConnectionDone())
        elif certificates.is_refusal(tls._reason.value):
            tls._reason = Failure(certificates.explain(tls._reason.value, tls.getHandle()))
        connection_lost(reason)

    tls.connectionLost = with_reason
