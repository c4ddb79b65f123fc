"""Decides whether a run may reach a loopback, private or link-local address. See docs/network.md."""

import socket
from collections.abc import Callable, Iterable

from aget import urls
from aget.errors import AgetError, Reason
from aget.network import proxies

ALLOW_LOCAL = "Only the user can allow it, by adding --allow-local to the aget mcp command."


class Reach:
    """A start address that the user gave may be local, and may then lead to other local ones.

    With `granted`, a model chose the start address, and only the local URLs that it accepts are reached.
    """

    def __init__(self, granted: Callable[[str], bool] | None = None) -> None:
        self._granted = granted
        # For the host of each start address: whether every connection to it has been local.
        self._stayed_local: dict[str, bool] = {}
        self._looked_up: dict[str, bool] = {}
        self._settled: set[str] = set()
        self._typed: set[tuple[str, str]] = set()

    def check(self, start_url: str, url: str, address: str | None = None) -> None:
        """Give the `address` that the URL's host led to. Without it, only the URL's own text is judged."""
        is_local = urls.is_local(url) or bool(address and urls.is_local_address(address))
        if address and self._is_as_typed(start_url, url, address, is_local):
            return
        if is_local and not self.admits(start_url, url):
            raise self._refusal(url, address)

    def check_each(self, start_url: str, url: str, addresses: Iterable[str]) -> None:
        """For a name of which any address may be connected to."""
        self.check(start_url, url)
        for address in addresses:
            self.check(start_url, url, address)
        self.settle(url)

    def settle(self, url: str) -> None:
        """The host has answered. Until then, a typed name may try a private address after a public one."""
        self._settled.add(host := urls.host(url))
        if host not in self._stayed_local and urls.is_http(url) and proxies.for_url(url):
            self._stayed_local[host] = False

    def refuses(self, start_url: str, url: str) -> bool:
        """Going by the URL's own text."""
        return urls.is_local(url) and not self.admits(start_url, url)

    def admits(self, start_url: str, url: str) -> bool:
        """Whether the URL may be reached even if it is local."""
        return self._granted(url) if self._granted else self.is_open(start_url)

    def is_open(self, start_url: str) -> bool:
        """Whether this start address may lead to any local one."""
        if self._granted:
            return False
        if not urls.is_http(start_url) or urls.is_local(start_url):
            return True
        if (host := urls.host(start_url)) in self._stayed_local:
            return self._stayed_local[host]
        if host not in self._looked_up:
            # A resumed run, or one that began in the cache, has not connected to it yet.
            found = addresses_of(start_url)
            self._looked_up[host] = bool(found) and all(map(urls.is_local_address, found))
        return self._looked_up[host]

    def _is_as_typed(self, start_url: str, url: str, address: str, is_local: bool) -> bool:
        """Notes where a start address's own name leads. Once it was public, it gains no local address."""
        if self._granted or (host := urls.host(url)) != urls.host(start_url):
            return False
        self._stayed_local[host] = is_local and self._stayed_local.get(host, True)
        if self._stayed_local[host] or host not in self._settled:
            self._typed.add((urls.origin(url), address))
        return (urls.origin(url), address) in self._typed

    def _refusal(self, url: str, address: str | None) -> AgetError:
        place = urls.host(url) if urls.is_local(url) else f"{urls.host(url)} ({address})"
        if self._granted:
            return AgetError(
                Reason.LOCAL_ADDRESS, f"The local address {place} is not available.", ALLOW_LOCAL
            )
        message = f"A public page led to the local address {place}."
        return AgetError(Reason.LOCAL_ADDRESS, message, "If you trust it, fetch that address directly.")


def addresses_of(url: str) -> list[str]:
    """Where the URL's host leads now. A name that a proxy resolves is not looked up."""
    if not urls.is_http(url) or proxies.for_url(url):
        return []
    try:
        found = socket.getaddrinfo(urls.host(url).strip("[]"), None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError):
        return []
    return [str(place[0]) for *_, place in found]
