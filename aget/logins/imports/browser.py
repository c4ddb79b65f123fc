"""Imports from a browser profile."""

from dataclasses import dataclass

from aget.envelope import Result
from aget.errors import usage_error
from aget.logins.imports.domains import AllowedDomains
from aget.sessions import manage, store

SUPPORTED = ("chrome", "chromium", "firefox")
UNSUPPORTED = ("brave", "edge", "arc", "safari")


@dataclass(frozen=True, kw_only=True)
class BrowserProfile:
    browser: str = "chrome"
    profile: str | None = None
    container: str | None = None

    def __post_init__(self) -> None:
        if self.browser not in SUPPORTED:
            retry = f"Use {', '.join(SUPPORTED)}, aget session import file or aget session login start."
            raise usage_error(f"aget cannot import from {self.browser}.", retry)
        if self.container is not None and self.browser != "firefox":
            raise usage_error("Only Firefox has containers.", "Leave out --container.")


def import_profile(name: str, scope: AllowedDomains, source: BrowserProfile) -> Result:
    store.path_of(name)
    if source.browser == "firefox":
        from aget.logins.imports import firefox, firefox_profiles

        profile = firefox_profiles.find(source.profile)
        kind, found = "firefox_profile", firefox.read(profile, scope, source.container)
    else:
        from aget.logins.imports import chrome, chrome_profiles

        profile = chrome_profiles.find(source.browser, source.profile)
        kind, found = "chrome_profile", chrome.read(profile, scope, source.browser)
    session, warnings = scope.select(name, {"type": kind, "profile": source.profile or profile.name}, found)
    if not session.cookies and not session.origins:
        step = "Log in with that profile, or use aget session login start."
        raise scope.nothing_found(f"The profile {profile.name!r}", [*warnings, step])
    store.save(session)
    data = {"source": "browser_profile", "browser": source.browser, "name": name, **manage.counts(session)}
    return Result(data, manage.saved_line(session), warnings=warnings)
