"""The domains that the user has allowed, and what they admit of a source."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from aget import urls
from aget.envelope import Json
from aget.errors import AgetError, Code, usage_error
from aget.sessions.model import Cookie, Session, Storage


@dataclass
class Findings:
    cookies: list[Cookie] = field(default_factory=list)
    origins: list[Storage] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class AllowedDomains:
    domains: tuple[str, ...]

    @staticmethod
    def of(typed: Sequence[str]) -> "AllowedDomains":
        for text in typed:
            if not urls.domain(text) or "," in text:
                retry = "Give a name such as docs.example.com, and repeat --allow-domain for more."
                raise usage_error(f"{urls.redacted(text)!r} is not a domain.", retry)
        return AllowedDomains(tuple(dict.fromkeys(map(urls.domain, typed))))

    def admits(self, host: str) -> bool:
        return any(urls.in_domain(host.lower(), domain) for domain in self.domains)

    def is_below(self, host: str) -> bool:
        return any(urls.in_domain(domain, host.strip(".").lower()) for domain in self.domains)

    def concerns(self, cookie_domain: str) -> bool:
        """Whether a cookie of this domain is in scope, or reaches it from a parent domain."""
        return self.admits(cookie_domain) or (cookie_domain.startswith(".") and self.is_below(cookie_domain))

    def admits_partition(self, top_site: str) -> bool:
        """What a site stored while embedded in another is not its own login."""
        return not top_site or self.admits(top_site) or self.is_below(top_site)

    def select(self, name: str, source: Json, found: Findings) -> tuple[Session, list[str]]:
        """The session, and the warnings that go with it. Of two copies of a cookie, the later wins."""
        cookies = {(c.name, c.domain.lower(), c.path): c for c in found.cookies if self.admits(c.host)}
        origins = [
            storage
            for storage in found.origins
            if self.admits(urls.host(storage.origin)) and (storage.local_storage or storage.session_storage)
        ]
        parents = {c.host for c in found.cookies if self.concerns(c.domain) and not self.admits(c.host)}
        warnings = found.warnings + [
            f"The parent domain {parent} holds cookies too. --allow-domain {parent} admits them."
            for parent in sorted(parents)
        ]
        if cookies and all(cookie.is_expired for cookie in cookies.values()):
            warnings.append("Every cookie has expired. Log in again.")
        allowed_origins = tuple(sorted(storage.origin for storage in origins))
        session = Session(name, source, self.domains, allowed_origins, (*cookies.values(),), (*origins,))
        return session, warnings

    def nothing_found(self, subject: str, hints: Iterable[str]) -> AgetError:
        message = f"{subject} holds no cookies or storage for {', '.join(self.domains)}."
        return AgetError(Code.REQUIRES_USER_ACTION, message, " ".join(hints))
