"""Reads a response with a header that libcurl refuses and browsers pass over, such as one with no colon.

libcurl still makes the connection. The request goes as HTTP/1.0, whose bodies come in one piece.
"""

import asyncio
import io
import selectors
import threading
import time
from typing import Any
from urllib.parse import urlsplit

import pycurl

from aget.errors import Interrupted, timed_out
from aget.limits import MAX_HEADER_BYTES
from aget.network import failures
from aget.network.transfer import HttpRequest, HttpResponse, Transfer, header_lines

CHUNK_BYTES = 64 * 1024
CANCEL_CHECK_SECONDS = 0.1


async def send(request: HttpRequest) -> HttpResponse:
    connection = _RawStream(Transfer(request))
    try:
        return await asyncio.to_thread(_exchange, connection)
    finally:
        connection.cancelled.set()


def _exchange(connection: "_RawStream") -> HttpResponse:
    transfer = connection.transfer
    with io.BufferedReader(connection) as stream:
        try:
            connection.open()
            connection.send(_request_head(transfer.request))
            room = MAX_HEADER_BYTES
            while not transfer.has_head and (line := stream.readline(room)):
                transfer.take_header_line(line)
                room -= len(line)
            if not transfer.has_head or transfer.response.is_chunked:
                raise failures.no_valid_response()
            _read_body(stream, transfer.request, transfer.response)
        except pycurl.error as error:
            raise failures.explain(transfer, int(error.args[0])) from None
    return transfer.response


def _request_head(request: HttpRequest) -> bytes:
    url, proxy = urlsplit(request.url), request.proxy
    lines = header_lines(request.headers, for_proxy=False)
    if not any(line.lower().startswith(b"host:") for line in lines):
        lines.insert(0, f"Host: {url.netloc}".encode())
    if proxy and proxy.forwards(request.url):
        lines += [b"Proxy-Authorization: " + login] if (login := proxy.authorization) else []
    else:
        url = url._replace(scheme="", netloc="", path=url.path or "/")
    target = url._replace(fragment="").geturl()
    return b"\r\n".join([f"GET {target} HTTP/1.0".encode(), *lines, b"", b""])


def _read_body(stream: "io.BufferedReader[Any]", request: HttpRequest, response: HttpResponse) -> None:
    length = 0 if response.status in (204, 304) else response.stated_length
    left = request.max_bytes + 1 if length is None else length
    if length and length > request.max_bytes:
        raise failures.BodyTooLarge
    while left and (chunk := stream.read1(min(left, CHUNK_BYTES))):
        left -= request.output.write(chunk)
    if length is None and not left:
        raise failures.BodyTooLarge
    if length and left:
        raise failures.cut_off()


class _RawStream(io.RawIOBase):
    """The bytes inside TLS and any tunnel."""

    def __init__(self, transfer: Transfer) -> None:
        self.transfer, self.cancelled = transfer, threading.Event()
        self._deadline = time.monotonic() + (transfer.request.timeout or float("inf"))

    def open(self) -> None:
        transfer = self.transfer
        transfer.set(CONNECT_ONLY=True, HTTP_VERSION=pycurl.CURL_HTTP_VERSION_1_1, NOSIGNAL=True)
        transfer.set(NOPROGRESS=False, XFERINFOFUNCTION=lambda *_: self.cancelled.is_set())
        transfer.curl.perform()
        transfer.is_connected = True
        if not transfer.request.proxy:
            transfer.response.address = transfer.curl.getinfo(pycurl.PRIMARY_IP)

    def send(self, data: bytes) -> None:
        while data:
            try:
                data = data[self.transfer.curl.send(data) :]
            except BlockingIOError:
                self._wait(selectors.EVENT_WRITE)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        while not self.cancelled.is_set():
            try:
                return self.transfer.curl.recv_into(buffer)
            except BlockingIOError:
                self._wait(selectors.EVENT_READ)
            except pycurl.error as error:
                if not self.transfer.has_ended_whole(int(error.args[0])):
                    raise
                return 0
        raise Interrupted

    def close(self) -> None:
        self.transfer.curl.close()
        super().close()

    def _wait(self, event: int) -> None:
        if self.cancelled.is_set() or time.monotonic() > self._deadline:
            raise timed_out()
        with selectors.DefaultSelector() as selector:
            selector.register(self.transfer.curl.getinfo(pycurl.ACTIVESOCKET), event)
            selector.select(CANCEL_CHECK_SECONDS)
