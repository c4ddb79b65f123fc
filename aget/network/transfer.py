"""One request as libcurl carries it: its options, and what arrives of its response."""

import io
import math
import re
import socket
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import IO, Any

import pycurl

from aget import __version__
from aget.errors import AgetError, io_error
from aget.network import roots, sandboxes
from aget.network.proxies import Proxy

Header = tuple[bytes, bytes]

_STATUS_LINE = re.compile(rb"(HTTP/[0-9.]+) +([0-9]{3})")
_HEADER_NAME = re.compile(rb"[!#$%&'*+.^_`|~0-9A-Za-z-]+")
_CONTROL_BYTES = re.compile(rb"[\x00-\x08\x0a-\x1f\x7f]")
_COMPRESSIONS = (b"gzip", b"x-gzip", b"deflate", b"br", b"zstd")
_TAIL_BYTES = 64


@dataclass(frozen=True, kw_only=True, repr=False)
class HttpRequest:
    url: str
    method: str = "GET"
    headers: Sequence[Header] = ()
    body: bytes = b""
    proxy: Proxy | None = None
    timeout: float = 0
    """In seconds, for the whole transfer. 0 is no limit."""
    output: IO[bytes]
    """Takes the response's body, still compressed if it was sent so."""
    max_bytes: int
    check_address: Callable[[str], None] | None = None
    """Raises AgetError for an IP address that must not be reached. It is not asked about a proxy's."""
    verifies_certificates: bool = True


@dataclass(repr=False)
class HttpResponse:
    status: int = 0
    protocol: str = ""
    headers: list[Header] = field(default_factory=list)
    address: str | None = None
    """The server's IP address. Behind a proxy it is unknown."""
    seconds_to_first_byte: float = 0

    def header(self, name: bytes) -> bytes | None:
        return next((value for key, value in reversed(self.headers) if key.lower() == name), None)

    @property
    def stated_length(self) -> int | None:
        lengths = {value for name, value in self.headers if name.lower() == b"content-length"}
        # The next header may have been indented, which joins it to this one.
        number = re.match(rb"[0-9]{1,18}\b", lengths.pop()) if len(lengths) == 1 else None
        return int(number[0]) if number and not self.header(b"transfer-encoding") else None

    @property
    def is_chunked(self) -> bool:
        return b"chunked" in (self.header(b"transfer-encoding") or b"").lower()

    @property
    def ends_with_connection(self) -> bool:
        """Whether only the closing of the connection marks the end of the body."""
        return self.protocol.startswith("HTTP/1") and self.stated_length is None and not self.is_chunked


class Transfer:
    """libcurl's callbacks cannot raise, so they leave their reason for stopping in `refusal`."""

    def __init__(self, request: HttpRequest) -> None:
        self.request, self.response = request, HttpResponse()
        self.refusal: AgetError | None = None
        self.is_connected = self.has_head = False
        self.curl = pycurl.Curl()
        self.set(
            URL=request.url,
            PROTOCOLS=pycurl.PROTO_HTTP | pycurl.PROTO_HTTPS,
            PATH_AS_IS=True,
            TIMEOUT_MS=math.ceil(request.timeout * 1000),
            OPENSOCKETFUNCTION=self._open_socket,
            PREREQFUNCTION=self._before_request,
            # Empty values keep libcurl from reading the proxy variables by its own rules.
            PROXY="",
            NOPROXY="",
        )
        if request.url.startswith("https:"):
            self.set(**roots.for_curl())
            if not request.verifies_certificates:
                self.set(SSL_VERIFYPEER=False, SSL_VERIFYHOST=False)
        if request.proxy:
            self._set_proxy(request.proxy)

    def set(self, **options: Any) -> None:
        for name, value in options.items():
            self.curl.setopt(getattr(pycurl, name), value)

    def set_request(self) -> None:
        request = self.request
        self.set(
            HTTPHEADER=[*header_lines(request.headers, for_proxy=False), b"Expect:"],
            HEADERFUNCTION=self.take_header_line,
            WRITEFUNCTION=self._write,
            MAXFILESIZE_LARGE=request.max_bytes,
            # A second request waits to learn whether the first one's connection can carry both.
            PIPEWAIT=request.url.startswith("https:"),
        )
        if request.body or request.method == "POST":
            self.set(POSTFIELDS=request.body)
        if request.method != "GET":
            self.set(CUSTOMREQUEST=request.method, NOBODY=request.method == "HEAD")

    def take_header_line(self, line: bytes) -> None:
        """A line that is no header is passed over, as in a browser."""
        response = self.response
        if self.has_head or not self.is_connected:  # A trailer, or a proxy's answer to CONNECT.
            return
        if status := _STATUS_LINE.match(line):
            response.protocol, response.status, response.headers = status[1].decode(), int(status[2]), []
        elif line in (b"\r\n", b"\n"):
            self.has_head = response.status >= 200
        elif line.startswith((b" ", b"\t")):
            if response.headers:
                name, value = response.headers[-1]
                response.headers[-1] = name, _one_line(value + b" " + line.strip())
        else:
            name, colon, value = line.partition(b":")
            if colon and _HEADER_NAME.fullmatch(name := name.strip()):
                response.headers.append((name, _one_line(value)))

    def has_ended_whole(self, code: int) -> bool:
        """Whether a body with no stated length is complete, though its connection ended with this error.

        Many servers close without TLS's own goodbye. Some reset every connection, and there
        a body is believed only if it shows its own end.
        """
        response, output = self.response, self.request.output
        if not (code == pycurl.E_RECV_ERROR and self.has_head and response.ends_with_connection):
            return False
        if "close_notify" in self.curl.errstr() or response.status >= 300:
            return True
        output.seek(-min(output.tell(), _TAIL_BYTES), io.SEEK_CUR)
        ends_html = output.read().rstrip().lower().endswith(b"</html>")
        return ends_html or (response.header(b"content-encoding") or b"").lower() in _COMPRESSIONS

    def _set_proxy(self, proxy: Proxy) -> None:
        self.set(
            # The proxy looks up names, since this computer may be unable to.
            PROXY=proxy.address.replace("socks5:", "socks5h:"),
            PROXYHEADER=header_lines(self.request.headers, for_proxy=True),
            USERAGENT=f"aget/{__version__}",  # For CONNECT. The request has its own.
        )
        if proxy.login:
            self.set(PROXYUSERNAME=proxy.login[0], PROXYPASSWORD=proxy.login[1])
        if proxy.scheme == "https":
            self.set(**{f"PROXY_{name}": value for name, value in roots.for_curl().items()})

    def _open_socket(self, purpose: int, peer: Any) -> socket.socket | int:
        if not self._admits(peer.addr[0]):
            return pycurl.SOCKET_BAD
        try:
            return socket.socket(peer.family, peer.socktype, peer.protocol)
        except OSError as error:
            self.refusal = sandboxes.denial() if isinstance(error, PermissionError) else self.refusal
            return pycurl.SOCKET_BAD

    def _before_request(self, address: str, *_: object) -> int:
        """A connection that an earlier request opened is checked too."""
        self.refusal = None  # Of another address of the same name.
        self.is_connected = self._admits(address)
        self.response.address = None if self.request.proxy else address
        return pycurl.PREREQFUNC_OK if self.is_connected else pycurl.PREREQFUNC_ABORT

    def _admits(self, address: str) -> bool:
        if self.request.check_address and not self.request.proxy:
            try:
                self.request.check_address(address)
            except AgetError as error:
                self.refusal = error
                return False
        return True

    def _write(self, data: bytes) -> int:
        try:
            return self.request.output.write(data)
        except OSError as error:
            self.refusal = io_error(error)
            return 0


def header_lines(headers: Sequence[Header], for_proxy: bool) -> list[bytes]:
    """libcurl would send a line break in a value as it is, and takes `Name;` for an empty value."""
    return [
        _one_line(name + b": " + value if value.strip() else name + b";")
        for name, value in headers
        if (name.lower() == b"proxy-authorization") == for_proxy
    ]


def _one_line(value: bytes) -> bytes:
    return _CONTROL_BYTES.sub(b" ", value).strip()
