"""Which links go on with a page, and whether `--all` may follow one, which nobody has looked at."""

import re
from collections.abc import Sequence

from aget import urls
from aget.crawling import actions, traps
from aget.extraction.document import Control, Link

# Far more than a pager lists. Further ones cost depth as any link does.
MAX_ONWARD_LINKS = 500

_DIGITS = re.compile(r"\d+")
_LAST = re.compile(r"\W*(?:last(?: page)?\W*)?", re.IGNORECASE)


def onward(links: Sequence[Link], next_url: str | None) -> list[str]:
    """The links to the next page or chapter, and to the other pages that the same pager lists."""
    following = {traps.without_tracking(link.url) for link in links if link.control == Control.NEXT}
    if next_url:
        following.add(address := traps.without_tracking(urls.page_address(next_url)))
        numbered = (
            link.url for link in links if link.text.isdecimal() or (link.text and _LAST.fullmatch(link.text))
        )
        shape = _DIGITS.sub("", address)
        following |= {url for url in map(traps.without_tracking, numbered) if _DIGITS.sub("", url) == shape}
    found = [link.url for link in links if following and traps.without_tracking(link.url) in following]
    return found[:MAX_ONWARD_LINKS]


def refusal(url: str, page_url: str, links: Sequence[Link], has_login: bool) -> str | None:
    """`links` are those of the page, whose text and attributes may show that the address acts."""
    if urls.is_file(page_url):
        folder = page_url.rpartition("/")[0]
        return None if url.rpartition("/")[0] == folder else "The next page is in another folder."
    if not urls.is_http(url) or urls.origin(url) != urls.origin(page_url):
        return "The next page is on another origin."
    written = [link.as_written() for link in links if link.url == url] or [Link(url, "")]
    if actions.of_links(written, page_url, links, has_login):
        return "The link to the next page may change something on the site."
    return None
