"""Tells which of a browser's requests may change something on a server."""

import base64
import contextlib
import json
import re
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from aget import urls

MAX_ADDRESS_CHARS = 80

# The safe methods of IANA's registry. A CORS preflight is an OPTIONS.
_SAFE_METHODS = ("GET", "HEAD", "OPTIONS", "TRACE", "QUERY", "PROPFIND", "REPORT", "SEARCH")
# With these, frameworks let a request stand for one of another method.
_OVERRIDE_HEADERS = ("x-http-method-override", "x-http-method", "x-method-override")
_OVERRIDE_FIELD = "_method"
_PART = re.compile(r'^content-disposition: form-data; name="([^"\r]*)".*\r\n(?:.+\r\n)?\r\n(.*)', re.I | re.M)


@dataclass(frozen=True)
class Write:
    """A request that is not known to only read."""

    method: str
    """The one that the server will act on, after any override."""
    url: str
    is_navigation: bool
    is_multipart: bool = False
    fields: frozenset[str] = frozenset()

    def named(self, page_url: str) -> str:
        """Without the query, which may hold a secret."""
        origin = urls.origin(self.url)
        address = ("" if origin == urls.origin(page_url) else origin) + urls.path(self.url)
        return f"{self.method} {address[:MAX_ADDRESS_CHARS]}"


def write_in(event: Any) -> Write | None:
    """Takes Chrome's `Fetch.requestPaused`."""
    request = event["request"]
    url, method = request["url"], request["method"].upper()
    if method in _SAFE_METHODS and (method != "GET" or _OVERRIDE_FIELD not in url.lower()):
        return None
    headers = {name.lower(): value for name, value in request["headers"].items()}
    is_multipart = headers.get("content-type", "").lower().startswith("multipart/form-data")
    fields = _fields(request, is_multipart)
    claims = [headers.get(name, "") for name in _OVERRIDE_HEADERS] + [
        value for name, value in fields + parse_qsl(urlsplit(url).query) if name.lower() == _OVERRIDE_FIELD
    ]
    overrides = [claim.strip().upper() for claim in claims]
    method = next((name for name in ("DELETE", "PUT", "PATCH") if name in overrides), method)
    if method == "GET":
        return None
    names = frozenset(name for name, _ in fields)
    return Write(method, url, event["resourceType"] == "Document", is_multipart, names)


def _fields(request: Any, is_multipart: bool) -> list[tuple[str, str]]:
    """Chrome leaves out the bytes of files."""
    parts = (base64.b64decode(entry.get("bytes", "")) for entry in request.get("postDataEntries", ()))
    body = b"".join(parts).decode(errors="replace")
    if is_multipart:
        return _PART.findall(body)
    with contextlib.suppress(ValueError, RecursionError):
        if isinstance(members := json.loads(body), dict):
            return [(name, value if isinstance(value, str) else "") for name, value in members.items()]
    return parse_qsl(body, keep_blank_values=True)
