"""Request headers as the user gives them. No error quotes a value, which could be a secret."""

import re
from collections.abc import Iterable

from aget.errors import usage_error

OF_THE_CONNECTION = "host connection content-length transfer-encoding upgrade proxy-authorization".split()

_NAME = r"[!#$%&'*+.^_`|~0-9A-Za-z-]+"
# Any header can carry a key, so all count as credentials except these.
_HARMLESS = (
    r"(?:accept|if|sec-ch|sec-fetch|x-b3)-.*|content-(?:type|language|encoding)|(?:.*-)?api-version"
    r"|accept|user-agent|referer|origin|from|range|prefer|priority|cache-control|pragma|te|dnt|sec-gpc|save-data"
    r"|upgrade-insecure-requests|alt-used|keep-alive|proxy-connection|purpose|sec-purpose|x-client-data"
    r"|dpr|viewport-width|device-memory|downlink|ect|rtt|x-requested-with|x-pjax|hx-request"
    r"|(?:x-)?(?:request-id|correlation-id|idempotency-key)|traceparent|tracestate|baggage|sentry-trace"
)


def is_login(name: str) -> bool:
    """Whether a request header may open pages that others cannot see."""
    return not re.fullmatch(_HARMLESS, name.lower()) and name.lower() not in OF_THE_CONNECTION


def is_header(name: str, value: str) -> bool:
    return bool(re.fullmatch(_NAME, name)) and value.replace("\t", " ").isprintable()


def parsed(lines: Iterable[str]) -> dict[str, str]:
    """The values of `--header`, by their names in lower case. A repeated name makes one list."""
    headers: dict[str, str] = {}
    for line in lines:
        name, colon, value = (part.strip() for part in line.partition(":"))
        if not colon or not is_header(name := name.lower(), value):
            raise usage_error(
                "A header must be one line, with a name and a colon.", "Write -H 'Name: value'."
            )
        if name in ("authorization", "cookie"):
            raise usage_error(
                f"{name.title()} is a login, which others could read on a command line.",
                "Save it with aget session import header, then add --session NAME.",
            )
        if name in OF_THE_CONNECTION:
            raise usage_error(f"aget sets the {name.title()} header itself.", "Leave it out.")
        headers[name] = f"{headers[name]}, {value}" if name in headers else value
    return headers
