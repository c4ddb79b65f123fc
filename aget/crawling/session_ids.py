"""Takes the session id out of a page's links, where its name alone does not tell it from a record's id."""

from collections import defaultdict
from collections.abc import Sequence

from aget import urls
from aget.extraction.document import Link
from aget.extraction.patterns import lazy

# A record's own links, such as its text and its comments, can share an id too.
MIN_ADDRESSES = 3

_STAMP = lazy(
    r"(?i)(?P<before>[?&;/])(?P<name>(?:\w{1,20}_)?sid|\w{0,20}sess(?:ion)?(?:[-_]?id)?|s(?==[0-9a-f]{16}))"
    r"[=/](?P<value>[\w.,%-]{8,}+)(?P<after>[&;]?)"
)


def removed(links: Sequence[Link], page_url: str, known: Sequence[str]) -> Sequence[Link]:
    """A session id is on most links, and they differ without it. `known` are pages that led here.

    An id that the page's own address has is kept: it makes no new pages, and may be a login.
    """
    site = f"{urls.origin(page_url)}/"
    inner = [link.url for link in links if link.url.startswith(site)]
    by_name: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for url in inner:
        if _may_have_stamp(url) and (stamp := _STAMP.search(url, len(site) - 1)):
            is_word = stamp["value"].replace("-", "").replace("_", "").isalpha()
            if not is_word and stamp["value"] not in page_url:
                by_name[stamp["name"]][url] = _bare(url)
    for bare in by_name.values():
        addresses = set(bare.values())
        leads_back = addresses & set(map(_bare, known)) - {_bare(page_url)}
        is_everywhere = 2 * len(bare) >= len(inner) and (len(addresses) >= MIN_ADDRESSES or leads_back)
        if is_everywhere and 2 * len(addresses) > len(bare):
            return [link._replace(url=bare.get(link.url, link.url)) for link in links]
    return links


def _may_have_stamp(url: str) -> bool:
    """Much faster than the pattern."""
    return "=" in url or "sid/" in url or "sess" in url


def _bare(url: str) -> str:
    if not (stamp := _STAMP.search(url, len(urls.origin(url)))):
        return url
    return url[: stamp.start()] + (stamp["before"] if stamp["after"] else "") + url[stamp.end() :]
