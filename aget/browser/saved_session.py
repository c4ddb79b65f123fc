"""browse close --save-session: the browser's login for the host that was opened, as a session."""

import asyncio
import contextlib
from dataclasses import replace

from playwright.async_api import Error

from aget import urls
from aget.browser import state, web_storage
from aget.browser.tab.session import TabSession
from aget.errors import AgetError, Code, usage_error
from aget.sessions import store
from aget.sessions.model import Cookie, Header, Session, Storage
from aget.sessions.replay import Replay

# A tab that shows a dialog, or is busy, does not answer.
STORAGE_SECONDS = 10


async def login_of(
    tab: TabSession, replay: Replay, name: str, may_replace: bool
) -> tuple[Session, list[str]]:
    """The session, which is not saved yet, and warnings."""
    if store.exists(name) and not may_replace:
        raise usage_error(
            f"The session {name!r} exists already.", "Give a new name, or add --replace-session."
        )
    home, warnings = tab.navigation.home, []
    host, origin = urls.host(home), urls.origin(home)
    cookies = [
        narrowed
        for cookie in await tab.page.context.cookies()
        if not cookie.get("partitionKey") or urls.in_domain(host, urls.host(cookie["partitionKey"] or ""))
        if (narrowed := _for_host(state.from_playwright(cookie), host))
    ]
    if not (storage := await _storage(tab, origin)):
        storage = Storage(origin)
        warnings.append("The tab did not show the site, so its web storage is not in the session.")

    def is_clean(value: str) -> bool:
        if has_password := tab.redaction.finds_password(value):
            warnings.append("The site stored the password in the browser. That entry is not in the session.")
        return not has_password

    cookies = [cookie for cookie in cookies if is_clean(cookie.value)]
    local, of_tab = (
        {key: value for key, value in items.items() if is_clean(f"{key} {value}")}
        for items in (storage.local_storage, storage.session_storage)
    )
    origins = (Storage(origin, local, of_tab),) if local or of_tab else ()
    headers = tuple(Header(origin, *header) for header in replay.headers(home).items())
    if not (cookies or origins or headers):
        message = f"The browser holds no cookies or storage for {host}."
        raise AgetError(Code.REQUIRES_USER_ACTION, message, "Log in first, or close without saving.")
    source, stored_for = {"type": "browser_login"}, tuple(each.origin for each in origins)
    session = Session(name, source, (host,), stored_for, tuple(cookies), origins, headers)
    return session, list(dict.fromkeys(warnings))


def _for_host(cookie: Cookie, host: str) -> Cookie | None:
    """A parent domain's cookie is narrowed, so that the session reaches no other host of that domain."""
    if urls.in_domain(cookie.host, host):
        return cookie
    is_parents = cookie.domain.startswith(".") and urls.in_domain(host, cookie.host)
    return replace(cookie, domain=f".{host}") if is_parents else None


async def _storage(tab: TabSession, origin: str) -> Storage | None:
    with contextlib.suppress(Error, TimeoutError):
        storage = await asyncio.wait_for(web_storage.read_page(tab.page), STORAGE_SECONDS)
        return storage if urls.origin(storage.origin) == origin else None
    return None
