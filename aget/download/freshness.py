"""How long a site lets a copy of its response be used without asking again."""

import re
import time
from email.utils import mktime_tz, parsedate_tz
from urllib.request import parse_http_list

from scrapy.http import Response

from aget.download.responses import header_of


def seconds_allowed(response: Response) -> int | None:
    """None if the site does not insist: a `max-age` above 0 binds only beside `must-revalidate`."""
    header = b",".join(response.headers.getlist("Cache-Control")).decode("latin-1").lower()
    directives = dict(part.strip().partition("=")[::2] for part in parse_http_list(header))
    max_age = _seconds(directives.get("max-age", ""))
    # With a value, no-cache is about the headers that it names.
    if max_age == 0 or directives.get("no-cache") == "":
        return 0
    if "must-revalidate" not in directives:
        return None
    if max_age is None:
        max_age = _moment(response, "Expires") - (_moment(response, "Date") or int(time.time()))
    return max(0, max_age - (_seconds(header_of(response, "Age") or "") or 0))


def _seconds(text: str) -> int | None:
    number = re.fullmatch(r'\s*"?([0-9]{1,18})"?\s*', text)
    return int(number[1]) if number else None


def _moment(response: Response, name: str) -> int:
    """A date that is missing or malformed lies in the past."""
    try:
        date = parsedate_tz(header_of(response, name) or "")
        return mktime_tz(date) if date else 0
    except (ValueError, OverflowError):
        return 0
