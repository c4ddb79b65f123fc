"""Small things that several components do with Scrapy's requests and responses."""

import re

from scrapy import Request
from scrapy.http import HtmlResponse, Response, TextResponse

from aget import urls


def text_of(response: Response) -> str:
    return (response if isinstance(response, TextResponse) else response.replace(cls=TextResponse)).text


def header_of(response: Response, name: str) -> str | None:
    value = response.headers.get(name)
    return value.decode("latin-1") if value else None


def may_be_cut_off(response: Response) -> bool:
    """A body without a length ends with its connection, and Twisted cannot tell a reset from that."""
    return (
        "partial" in response.flags
        and isinstance(response, HtmlResponse)
        and not re.search(rb"(?i)</(?:html|body)", response.body)
    )


def is_whole_range(response: Response) -> bool:
    """Some caches answer 206 with all of the body."""
    span = re.fullmatch(r"bytes 0-([0-9]{1,12})/([0-9]{1,12})", header_of(response, "Content-Range") or "")
    return span is not None and int(span[1]) + 1 == int(span[2])


def is_at(request: Request, url: str) -> bool:
    return urls.resolve(None, urls.without_fragment(request.url)) == url


def ask_if_changed(request: Request, etag: str | None, last_modified: str | None) -> None:
    """Validators belong to the page at the end of the redirects, so each hop sets or clears them."""
    for header, value in (("If-None-Match", etag), ("If-Modified-Since", last_modified)):
        request.headers.pop(header, None)
        if value:
            request.headers[header] = value.encode("latin-1", errors="replace")
