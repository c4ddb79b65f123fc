"""Joins sessions into one, refusing where they disagree."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import TypeVar

from aget.errors import AgetError, Code
from aget.sessions.model import Cookie, Header, Session, Storage

Entry = TypeVar("Entry", Cookie, Header)


def compose(name: str, sessions: Sequence[Session]) -> Session:
    cookies: dict[Hashable, Cookie] = {}
    headers: dict[Hashable, Header] = {}
    origins: dict[str, Storage] = {}
    for session in sessions:
        earlier = dict(cookies)
        for cookie in session.cookies:
            # One browser can hold a host's cookie beside its domain's of the same name.
            is_twin = cookie.key in cookies and cookie.key not in earlier
            key = (*cookie.key, cookie.domain) if is_twin else cookie.key
            _add(cookies, key, cookie, session.name, f"the cookie {cookie.name!r} of {cookie.host}")
        for header in session.headers:
            subject = f"the header {header.name!r} of {header.origin}"
            _add(headers, (header.origin, header.name.lower()), header, session.name, subject)
        for storage in session.origins:
            origins[storage.origin] = _join(origins.get(storage.origin), storage, session.name)
    return Session(
        name,
        {"type": "composed", "sessions": [session.name for session in sessions]},
        tuple(sorted({domain for session in sessions for domain in session.allowed_cookie_domains})),
        tuple(sorted({origin for session in sessions for origin in session.allowed_storage_origins})),
        tuple(cookies.values()),
        tuple(origins.values()),
        tuple(headers.values()),
    )


def _add(entries: dict[Hashable, Entry], key: Hashable, entry: Entry, source: str, subject: str) -> None:
    first = entries.setdefault(key, replace(entry, source_session=entry.source_session or source))
    spelling = {"domain": first.domain} if isinstance(first, Cookie) else {"name": first.name}
    if replace(entry, source_session=first.source_session, **spelling) != first:  # type: ignore[arg-type]
        raise _conflict(subject, first.source_session, source)


def _join(first: Storage | None, second: Storage, source: str) -> Storage:
    if first is None:
        return replace(second, source_session=second.source_session or source)
    for ours, theirs in (
        (first.local_storage, second.local_storage),
        (first.session_storage, second.session_storage),
    ):
        if clashes := [key for key, value in theirs.items() if ours.get(key, value) != value]:
            raise _conflict(f"the storage key {clashes[0]!r} of {first.origin}", first.source_session, source)
    return replace(
        first,
        local_storage=first.local_storage | second.local_storage,
        session_storage=first.session_storage | second.session_storage,
    )


def _conflict(subject: str, first: str | None, second: str) -> AgetError:
    message = f"The sessions {first!r} and {second!r} disagree on {subject}."
    return AgetError(Code.SESSION_CONFLICT, message, "Use one of them, or import both again.")
