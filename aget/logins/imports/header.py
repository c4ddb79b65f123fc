"""Adds a request header for one origin to a session. No error quotes an argument that could be the secret."""

import getpass
import os
import sys
from dataclasses import replace

from aget import urls
from aget.envelope import Json, Result
from aget.errors import usage_error
from aget.jobs import inputs
from aget.jobs.headers import OF_THE_CONNECTION, is_header
from aget.sessions import manage, store
from aget.sessions.model import Cookie, Header, Session


def read_value(variable: str | None) -> str:
    """From that environment variable, or else from standard input."""
    if variable is None:
        if sys.stdin.isatty():
            return getpass.getpass("Value: ")
        return inputs.piped_text()
    if variable not in os.environ:
        raise usage_error("The variable of --from-env is not set.", "Export it, and give its name without $.")
    return os.environ[variable]


def import_header(name: str, url: str, header: str, value: str) -> Result:
    origin = urls.origin(url) if urls.is_http(url) else ""
    if not origin:
        raise usage_error("--origin is not an HTTP(S) origin.", "Give one such as https://api.example.com.")
    if not is_header(header, ""):
        raise usage_error("--header is not a header's name.", "Give the name alone, such as Authorization.")
    if header.lower() in OF_THE_CONNECTION:
        raise usage_error(f"{header} belongs to the connection.", "Give a header that the site reads.")
    value = value.strip()
    if value.lower().startswith(f"{header.lower()}: "):  # A whole line, copied from the developer tools.
        value = value.partition(":")[2].strip()
    if not value or not is_header(header, value):
        raise usage_error("The header's value is empty, or not one line of text.", "Give just the value.")

    session = store.load(name) if store.exists(name) else Session(name, {"type": "manual"})
    session = with_header(session, origin, header, value)
    store.save(session)
    data: Json = {"source": "header", "name": name, "origin": origin, "header": header}
    data |= {"header_count": len(session.headers)}
    return Result(data, manage.saved_line(session), warnings=exposure_warnings(origin))


def with_header(session: Session, origin: str, header: str, value: str) -> Session:
    if header.lower() == "cookie":
        return _with_cookies(session, origin, value)
    others = [h for h in session.headers if (h.origin, h.name.lower()) != (origin, header.lower())]
    return replace(session, headers=(*others, Header(origin, header, value)))


def exposure_warnings(origin: str) -> list[str]:
    is_exposed = origin.startswith("http:") and not urls.is_local(origin)
    return [f"{origin} is not https, so the header will travel unencrypted."] if is_exposed else []


def _with_cookies(session: Session, origin: str, line: str) -> Session:
    """A browser ignores a Cookie header that it did not build, so this one is kept as cookies."""
    host = urls.host(origin)
    pairs = [pair.strip().partition("=") for pair in line.split(";") if pair.strip()]
    if not all(equals for _, equals, _ in pairs):
        raise usage_error(
            "The Cookie header is not a list of cookies.", "Write it as name=value; name=value."
        )
    added = [Cookie(name, value, host, secure=origin.startswith("https:")) for name, _, value in pairs]
    return replace(
        session,
        allowed_cookie_domains=tuple(sorted({*session.allowed_cookie_domains, host})),
        cookies=tuple({(c.name, c.domain, c.path): c for c in (*session.cookies, *added)}.values()),
    )
