"""Connects through a proxy, by CONNECT or SOCKS5.

Scrapy's own tunnel knows neither SOCKS, TLS to the proxy nor IPv6, and waits on for a proxy that has hung up.
"""

# mypy: allow-untyped-calls

import ipaddress
import re
from typing import Any

from twisted.internet import endpoints, error
from twisted.internet.defer import Deferred
from twisted.internet.protocol import Factory, Protocol, connectionDone
from twisted.protocols.tls import TLSMemoryBIOProtocol
from twisted.python.failure import Failure
from twisted.web.client import HTTPConnectionPool

from aget import __version__
from aget.download import http_client
from aget.errors import AgetError
from aget.limits import MAX_HEADER_BYTES
from aget.network import sandboxes
from aget.network.proxies import MAX_SOCKS_FIELD_BYTES, Proxy

# From RFC 1928 and RFC 1929.
_NO_LOGIN, _PASSWORD = b"\x00", b"\x02"
_IPV4, _NAME, _IPV6 = 1, 3, 4
_NOT_ALLOWED = 2


class TunnelPool(HTTPConnectionPool):
    """Each of its connections runs through one proxy."""

    def __init__(self, direct: HTTPConnectionPool, proxy: Proxy, policy: Any) -> None:
        super().__init__(direct._reactor)
        self.maxPersistentPerHost, self._factory = direct.maxPersistentPerHost, direct._factory
        self._proxy, self._policy = proxy, policy

    def getConnection(self, key: Any, endpoint: Any) -> Any:
        (scheme, host, port, *_), proxy = key, self._proxy
        way: Any = endpoints.HostnameEndpoint(self._reactor, proxy.host.strip("[]"), proxy.port)
        if proxy.scheme == "https":
            way = endpoints.wrapClientTLS(self._policy.creatorForNetloc(proxy.host.encode(), proxy.port), way)
        way = _Tunnel(way, proxy, host.decode(), port)
        if scheme == b"https":
            way = endpoints.wrapClientTLS(self._policy.creatorForNetloc(host, port), way)
        return super().getConnection(key, way)


class _Tunnel:
    """An endpoint."""

    def __init__(self, to_proxy: Any, proxy: Proxy, host: str, port: int) -> None:
        self._to_proxy, self._proxy, self._host, self._port = to_proxy, proxy, host, port

    def connect(self, factory: Any) -> Deferred[Any]:
        return Deferred.fromCoroutine(self._connect(factory))

    async def _connect(self, factory: Any) -> Any:
        try:
            line: _ProxyLine = await self._to_proxy.connect(
                Factory.forProtocol(lambda: _ProxyLine(self._proxy))
            )
        except (error.ConnectError, OSError, ValueError) as cause:
            raise sandboxes.denial() if sandboxes.is_denial(cause) else self._proxy.unreachable() from None
        try:
            await (self._ask_socks if self._proxy.is_socks else self._ask_http)(line)
        except Exception:
            line.transport.abortConnection()
            raise
        return line.hand_over(factory)

    async def _ask_http(self, line: "_ProxyLine") -> None:
        place = f"[{self._host}]:{self._port}" if ":" in self._host else f"{self._host}:{self._port}"
        head = f"CONNECT {place} HTTP/1.1\r\nHost: {place}\r\nUser-Agent: aget/{__version__}\r\n".encode()
        if login := self._proxy.authorization:
            head += b"Proxy-Authorization: %b\r\n" % login
        line.transport.write(head + b"\r\n")
        if not (status := re.fullmatch(rb"HTTP/1\.\d (\d{3})", await line.read(12))):
            raise self._proxy.failure("does not speak HTTP")
        if not status[1].startswith(b"2"):
            raise self._proxy.refusal(self._host, int(status[1]))
        rest = bytearray()
        while not rest.endswith((b"\n\r\n", b"\n\n")):
            rest += await line.read(1)
            if len(rest) > MAX_HEADER_BYTES:
                raise self._proxy.failure("does not speak HTTP")

    async def _ask_socks(self, line: "_ProxyLine") -> None:
        login = self._proxy.login
        line.transport.write(b"\x05" + _counted(_NO_LOGIN + (_PASSWORD if login else b"")))
        if await line.read(1) != b"\x05":
            raise self._proxy.failure("does not speak SOCKS5")
        if (method := await line.read(1)) == _PASSWORD and login:
            line.transport.write(b"\x01" + b"".join(map(_counted, login)))
            if (await line.read(2))[1]:
                raise self._proxy.wants_login()
        elif method != _NO_LOGIN:
            raise self._proxy.wants_login()
        line.transport.write(b"\x05\x01\x00" + self._socks_address() + self._port.to_bytes(2))
        _, outcome, _, kind = await line.read(4)
        if outcome == _NOT_ALLOWED:
            raise self._proxy.forbids(self._host)
        if outcome:
            raise self._proxy.failure(
                f"did not connect to {self._host}", "Check the address, then try again."
            )
        # The proxy's own address and port follow.
        await line.read(({_IPV4: 4, _IPV6: 16}.get(kind) or (await line.read(1))[0]) + 2)

    def _socks_address(self) -> bytes:
        try:
            address = ipaddress.ip_address(self._host)
        except ValueError:
            if len(self._host) > MAX_SOCKS_FIELD_BYTES:
                raise self._proxy.failure("cannot take so long a host name", "Check the address.") from None
            return bytes([_NAME]) + _counted(self._host.encode())
        return bytes([_IPV4 if address.version == 4 else _IPV6]) + address.packed


class _ProxyLine(Protocol):
    """The connection to the proxy. Once the tunnel is open, it passes everything on."""

    transport: Any

    def __init__(self, proxy: Proxy) -> None:
        self._proxy = proxy
        self._unread = bytearray()
        self._news: Deferred[None] | None = None
        self._end: AgetError | None = None
        self._inner: Any = None

    def connectionMade(self) -> None:
        if isinstance(self.transport, TLSMemoryBIOProtocol):
            http_client.tell_why_it_ends(self.transport)

    async def read(self, count: int) -> bytes:
        while len(self._unread) < count:
            if self._end:
                raise self._end
            self._news = Deferred()
            await self._news
        data = bytes(self._unread[:count])
        del self._unread[:count]
        return data

    def hand_over(self, factory: Any) -> Any:
        self._inner = factory.buildProtocol(self.transport.getPeer())
        self._inner.makeConnection(self.transport)
        return self._inner

    def dataReceived(self, data: bytes) -> None:
        if self._inner:
            self._inner.dataReceived(data)
        else:
            self._unread += data
            self._wake()

    def connectionLost(self, reason: Failure = connectionDone) -> None:
        if self._inner:
            self._inner.connectionLost(reason)
            return
        if isinstance(refusal := reason.value, AgetError):
            self._end = self._proxy.untrusted(refusal)
        else:
            self._end = self._proxy.failure("hung up without an answer")
        self._wake()

    def _wake(self) -> None:
        news, self._news = self._news, None
        if news:
            news.callback(None)


def _counted(data: bytes) -> bytes:
    return bytes([len(data)]) + data
