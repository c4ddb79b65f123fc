"""Tells when `--selector` is why a map or crawl finds so few links."""

from collections.abc import Iterable

from aget import urls
from aget.crawling.scope import Scope
from aget.extraction.document import Link
from aget.items import Page
from aget.jobs import inputs
from aget.jobs.fetch import CrawlJob, MapJob


def has_selector(job: CrawlJob | MapJob) -> bool:
    return bool(job.page.content.selector or job.page.content.backend.css_selector)


def hidden_link_warnings(page: Page, job: CrawlJob | MapJob) -> list[str]:
    """Warns if most of the page's links in scope lie outside the selection."""
    if not has_selector(job) or page.status != "ok" or not page.snapshot:
        return []
    if not (html := page.snapshot.document.source_html):
        return []
    from aget.html import links, tree

    root, base_url = tree.parse(html), inputs.base_url(page.snapshot.final_url)
    everything, _ = links.in_html([root], links.Resolver(base_url, root))
    scope = Scope.around(job.links, page.url, base_url, (link.url for link in everything))

    def pages(found: Iterable[Link]) -> set[str]:
        keys = {urls.duplicate_key(link.url) for link in found if scope.refusal(link.url) is None}
        return keys - {urls.duplicate_key(base_url)}

    kept = pages(page.snapshot.document.links)
    if len(hidden := pages(everything) - kept) > len(kept):
        return [
            f"--selector hid {len(hidden)} of this page's {len(hidden) + len(kept)} links in scope. To keep "
            "every link, choose the content with --backend-option aget.target_elements=SELECTOR instead."
        ]
    return []
