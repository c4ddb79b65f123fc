"""Imports the cookies of a cmux browser surface."""

import json
import os
import subprocess

from aget.envelope import Json, Result
from aget.errors import AgetError, Code, Reason
from aget.logins.imports.domains import AllowedDomains, Findings
from aget.sessions import manage, store
from aget.sessions.model import Cookie

TIMEOUT_SECONDS = 60
_CANNOT_RUN = (126, 127)


def import_surface(name: str, scope: AllowedDomains, surface: str) -> Result:
    store.path_of(name)
    cookies = [cookie for domain in scope.domains for cookie in _cookies(surface, domain)]
    session, warnings = scope.select(name, {"type": "cmux", "surface": surface}, Findings(cookies))
    if not session.cookies and store.exists(name):
        raise scope.nothing_found(
            "The surface", [f"The session {name!r} is unchanged. Log in, and try again."]
        )
    if not session.cookies:
        warnings.append("The surface holds no cookies for these domains, so the session is empty.")
    store.save(session)
    data = {"source": "cmux", "name": name, "cookie_count": len(session.cookies)}
    return Result(data, manage.saved_line(session), warnings=warnings)


def _cookies(surface: str, domain: str) -> list[Cookie]:
    """No error quotes what cmux printed, which can hold cookies."""
    command = os.environ.get("AGET_CMUX_COMMAND") or "cmux"
    request = ["--json", "browser", "--surface", surface, "cookies", "get", "--domain", domain]
    unavailable = AgetError(
        Code.BACKEND_UNAVAILABLE, "cmux cannot be run.", "Install it, or set AGET_CMUX_COMMAND to its path."
    )
    try:
        done = subprocess.run(
            [command, *request], stdin=subprocess.DEVNULL, capture_output=True, timeout=TIMEOUT_SECONDS
        )
    except OSError:
        raise unavailable from None
    except subprocess.TimeoutExpired:
        message = f"cmux did not answer in {TIMEOUT_SECONDS} seconds."
        raise AgetError(Code.TIMEOUT, message, "Check that it is running.") from None
    if done.returncode in _CANNOT_RUN:
        raise unavailable
    if done.returncode:
        message = f"cmux failed with exit code {done.returncode}."
        raise AgetError(Reason.IMPORT_FAILED, message, "Check that --surface names an open browser surface.")
    try:
        return list(map(_cookie, json.loads(done.stdout)["cookies"]))
    except (ValueError, TypeError, LookupError, AttributeError, OverflowError):
        message = "The reply of cmux is not a list of cookies."
        raise AgetError(Reason.IMPORT_FAILED, message, "Check AGET_CMUX_COMMAND, or upgrade cmux.") from None


def _cookie(reply: Json) -> Cookie:
    name, value, domain, path = texts = (
        reply["name"],
        reply["value"],
        reply["domain"],
        reply.get("path") or "/",
    )
    if not all(isinstance(text, str) for text in texts):
        raise TypeError
    expires = None if reply.get("session_only") or reply.get("expires") is None else int(reply["expires"])
    # An older cmux does not say, and then no script may see the cookie.
    http_only = reply.get("httpOnly") is not False
    return Cookie(name, value, domain, path, expires, http_only=http_only, secure=bool(reply.get("secure")))
