"""Session files under `AGET_HOME/sessions`."""

import dataclasses
import json
import os
import re
from pathlib import Path
from typing import Any

from aget.envelope import Json, present
from aget.errors import AgetError, Code
from aget.jobs import inputs
from aget.jobs.headers import is_header
from aget.sessions.model import Cookie, Header, Session, Storage
from aget.store import files, home

VERSION = 1
MAX_NAME_BYTES = 200

_BAD_IN_NAME = re.compile(r"[/\\:\x00-\x1f\x7f\ud800-\udfff]")
_LIST_HINT = "aget session list shows the sessions."


def path_of(name: str) -> Path:
    if name in ("", ".", "..") or _BAD_IN_NAME.search(name) or len(name.encode()) > MAX_NAME_BYTES:
        raise AgetError(Code.IO, f"{name!r} is not a session name.", "Use a short name without / \\ or :.")
    return files.home() / "sessions" / f"{name}.json"


def names() -> list[str]:
    homes = {files.home(), Path(home.usual())}
    return sorted({path.stem for folder in homes for path in folder.glob("sessions/*.json")})


def _saved_path(name: str) -> Path:
    """Beside a temporary store, the sessions of a home that is only read-only still serve."""
    path = path_of(name)
    usual = Path(home.usual(), "sessions", path.name)
    return usual if not path.exists() and os.access(usual, os.R_OK) else path


def exists(name: str) -> bool:
    return _saved_path(name).exists()


def save(session: Session) -> None:
    path = path_of(session.name)
    files.make_folder(path.parent)
    files.write_json(path, to_json(session))


def delete(name: str) -> bool:
    try:
        _saved_path(name).unlink()
    except FileNotFoundError:
        return False
    return True


def load(name: str) -> Session:
    path = _saved_path(name)
    if not path.exists():
        raise AgetError(Code.IO, f"There is no session {name!r}.", _LIST_HINT)
    try:
        stored = json.loads(inputs.read_text(path))
        if stored["version"] != VERSION:
            raise AgetError(
                Code.IO, f"The session {name!r} has a format that this aget lacks.", "Upgrade aget."
            )
        return _from_json(name, stored)
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError):
        # The cause is left out, since it could quote a secret.
        raise AgetError(Code.IO, f"The session file {path} is damaged.", "Import or log in again.") from None


def to_json(session: Session) -> Json:
    def pairs(items: dict[str, str]) -> list[Json]:
        return [{"name": name, "value": value} for name, value in items.items()]

    return {
        "version": VERSION,
        "name": session.name,
        "source": session.source,
        "sensitive": True,
        "allowed_cookie_domains": list(session.allowed_cookie_domains),
        "allowed_storage_origins": list(session.allowed_storage_origins),
        "cookies": [dataclasses.asdict(cookie) for cookie in session.cookies],
        "origins": [
            {"origin": storage.origin, "local_storage": pairs(storage.local_storage)}
            | present(session_storage=pairs(storage.session_storage))
            | {"source_session": storage.source_session}
            for storage in session.origins
        ],
    } | present(headers=[dataclasses.asdict(header) for header in session.headers])


def _from_json(name: str, stored: Json) -> Session:
    def items(pairs: list[Json] | None) -> dict[str, str]:
        return {checked_text(pair["name"]): checked_text(pair["value"]) for pair in pairs or ()}

    headers = [
        Header(checked_text(h["origin"]), h["name"], h["value"], h.get("source_session"))
        for h in stored.get("headers", ())
    ]
    if not all(is_header(header.name, header.value) for header in headers):
        raise ValueError
    return Session(
        name,
        dict(stored.get("source") or {"type": "manual"}),
        _texts(stored.get("allowed_cookie_domains", [])),
        _texts(stored.get("allowed_storage_origins", [])),
        tuple(map(_cookie, stored.get("cookies", ()))),
        tuple(
            Storage(
                checked_text(o["origin"]),
                items(o.get("local_storage")),
                items(o.get("session_storage")),
                o.get("source_session"),
            )
            for o in stored.get("origins", ())
        ),
        tuple(headers),
    )


def _cookie(stored: Json) -> Cookie:
    expires = stored.get("expires")
    return Cookie(
        checked_text(stored["name"]),
        checked_text(stored["value"]),
        checked_text(stored["domain"]),
        path=checked_text(stored.get("path") or "/"),
        expires=None if expires is None or expires < 0 else int(expires),
        http_only=bool(stored.get("http_only")),
        secure=bool(stored.get("secure")),
        same_site=stored.get("same_site") and checked_text(stored["same_site"]),
        source_session=stored.get("source_session"),
    )


def _texts(values: Any) -> tuple[str, ...]:
    if not isinstance(values, list):
        raise TypeError
    return tuple(map(checked_text, values))


def checked_text(value: Any) -> str:
    if not isinstance(value, str):
        raise TypeError
    return value
