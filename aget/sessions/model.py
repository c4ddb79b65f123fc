"""What a session holds. Secrets are left out of every `repr`."""

import time
from dataclasses import dataclass, field

from aget import urls
from aget.envelope import Json


@dataclass(frozen=True)
class Cookie:
    """A `domain` with a leading dot reaches its subdomains; one without is for that host alone."""

    name: str
    value: str = field(repr=False)
    domain: str
    path: str = "/"
    expires: int | None = None
    http_only: bool = False
    secure: bool = False
    same_site: str | None = None
    source_session: str | None = None

    @property
    def host(self) -> str:
        return self.domain.strip(".").lower()

    @property
    def key(self) -> tuple[str, str, str]:
        return self.name, self.host, self.path

    @property
    def is_expired(self) -> bool:
        return self.expires is not None and self.expires <= time.time()

    def matches(self, url: str) -> bool:
        """Whether a browser would send it to this URL, were it not expired (RFC 6265, section 5.4)."""
        host, path = urls.host(url).strip("."), urls.path(url)
        return (
            (urls.in_domain(host, self.host) if self.domain.startswith(".") else host == self.host)
            and (path == self.path or path.startswith(self.path.removesuffix("/") + "/"))
            and (not self.secure or url.lower().startswith("https:") or host == "localhost")
        )


@dataclass(frozen=True)
class Storage:
    """One origin's web storage."""

    origin: str
    local_storage: dict[str, str] = field(default_factory=dict, repr=False)
    session_storage: dict[str, str] = field(default_factory=dict, repr=False)
    source_session: str | None = None


@dataclass(frozen=True)
class Header:
    """A request header for exactly one origin."""

    origin: str
    name: str
    value: str = field(repr=False)
    source_session: str | None = None


@dataclass(frozen=True)
class Session:
    name: str
    source: Json
    allowed_cookie_domains: tuple[str, ...] = ()
    allowed_storage_origins: tuple[str, ...] = ()
    cookies: tuple[Cookie, ...] = ()
    origins: tuple[Storage, ...] = ()
    headers: tuple[Header, ...] = ()

    def covers(self, url: str) -> bool:
        host = urls.host(url)
        origins = [*self.allowed_storage_origins, *(header.origin for header in self.headers)]
        return urls.is_http(url) and (
            any(urls.in_domain(host, urls.domain(name)) for name in self.allowed_cookie_domains)
            or any(host == urls.host(origin) for origin in origins)
        )
