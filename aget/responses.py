"""Small things that several components do with Scrapy's requests and responses."""

from scrapy import Request
from scrapy.http import Response, TextResponse

from aget import urls


def text_of(response: Response) -> str:
    return (response if isinstance(response, TextResponse) else response.replace(cls=TextResponse)).text


def header_of(response: Response, name: str) -> str | None:
    value = response.headers.get(name)
    return value.decode("latin-1") if value else None


def is_at(request: Request, url: str) -> bool:
    return urls.resolve(None, urls.without_fragment(request.url)) == url


def ask_if_changed(request: Request, etag: str | None, last_modified: str | None) -> None:
    """Validators belong to the page at the end of the redirects, so each hop sets or clears them."""
    for header, value in (("If-None-Match", etag), ("If-Modified-Since", last_modified)):
        request.headers.pop(header, None)
        if value:
            request.headers[header] = value.encode("latin-1", errors="replace")
