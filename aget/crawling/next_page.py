"""Whether `--all` may follow a pager's link, which nobody has looked at."""

from collections.abc import Sequence

from aget import urls
from aget.crawling import actions
from aget.extraction.document import Link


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
