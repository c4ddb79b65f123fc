"""The `Link` header, by which an API names the other pages of a list (RFC 8288)."""

import re

from scrapy.http import Response

from aget import urls

_KEYS = {
    "next": "next_url",
    "prev": "prev_url",
    "previous": "prev_url",
    "first": "first_url",
    "last": "last_url",
}
_LINK = re.compile(r'<([^<>]*+)>((?:[^",<]++|"[^"]*+")*+)')
_PARAMETER = re.compile(r';\s*+([\w*-]++)\s*+=\s*+(?:"([^"]*+)"|([^;\s]*+))')


def paging_links(response: Response, base_url: str) -> dict[str, str]:
    """The addresses of the neighbouring pages, under the keys that a page's metadata uses."""
    found: dict[str, str] = {}
    header = b",".join(response.headers.getlist("Link")).decode(errors="replace")
    for reference, parameters in _LINK.findall(header):
        named = {name.lower(): quoted or bare for name, quoted, bare in _PARAMETER.findall(parameters)}
        for relation in named.get("rel", "").lower().split():
            if relation in _KEYS and (url := urls.resolve(base_url, reference)) and urls.is_http(url):
                found.setdefault(_KEYS[relation], urls.without_userinfo(url))
    return found
