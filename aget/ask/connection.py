"""Reaches the endpoint by the same proxies and roots as aget's pages, and says why it could not."""

import contextlib
import ssl
from collections.abc import AsyncIterator

import httpx2
from socksio import SOCKSError

from aget import urls
from aget.errors import AgetError, Code
from aget.network import proxies, roots, sandboxes
from aget.network.proxies import Proxy


@contextlib.asynccontextmanager
async def post(url: str, body: str, headers: dict[str, str]) -> AsyncIterator[httpx2.Response]:
    proxy = proxies.for_url(url)
    sandboxes.check()
    try:
        async with (
            _client(url, proxy) as client,
            client.stream("POST", url, content=body, headers=headers) as response,
        ):
            if proxy and response.status_code == 407:
                raise proxy.wants_login()
            if proxy and sandboxes.is_proxy_block(
                response.status_code, response.headers.get("X-Proxy-Error")
            ):
                raise proxy.forbids(urls.host(url))
            yield response
    except (httpx2.HTTPError, httpx2.InvalidURL, SOCKSError, ValueError) as error:
        raise _explain(error, url, proxy) from None


def _client(url: str, proxy: Proxy | None) -> httpx2.AsyncClient:
    is_proxy_secure = proxy is not None and proxy.scheme == "https"
    # Reading the roots takes time that a local model need not wait.
    needs_roots = is_proxy_secure or url.startswith("https:")
    tls = roots.context() if needs_roots else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    way = None
    if proxy:
        name, password = (part.decode(errors="replace") for part in proxy.login or (b"", b""))
        login = (name, password) if proxy.login else None
        way = httpx2.Proxy(proxy.address, auth=login, ssl_context=tls if is_proxy_secure else None)
    return httpx2.AsyncClient(proxy=way, verify=tls, trust_env=False, timeout=None)


def _explain(error: Exception, url: str, proxy: Proxy | None) -> AgetError:
    """The library's own message is left out, since it can quote the proxy's password."""
    if sandboxes.is_denial(error):
        return sandboxes.denial()
    cause, retry = type(error).__name__, sandboxes.advice(url) or "Check get config --url."
    if isinstance(error, httpx2.ConnectError) and "certificate" in str(error).lower():
        cause = "a TLS certificate is not valid, or not trusted"
        retry = "Check get config --url. To trust a private root, set SSL_CERT_FILE to its PEM file."
    elif proxy and isinstance(error, httpx2.ProxyError) and (status := str(error)[:3]).isdecimal():
        return proxy.refusal(urls.host(url), int(status))
    elif proxy and isinstance(error, httpx2.ConnectError) and "SSL" not in str(error):
        return proxy.unreachable()
    elif proxy:
        return proxy.failure(
            f"did not connect to {urls.host(url)}", f"Check {proxy.source} and get config --url."
        )
    return AgetError(Code.BACKEND_UNAVAILABLE, f"Cannot reach {urls.origin(url)}: {cause}.", retry)
