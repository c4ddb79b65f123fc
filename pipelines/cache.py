from typing import Any

from aget.engine.run import RunComponent
from aget.items import Page


class CachePipeline(RunComponent):
    """Stores the pages that the cache middleware cleared for storing, as the site sent them."""

    def process_item(self, item: Any) -> Any:
        page = self.run.tracker.page_of(item)
        if not (page.snapshot and page.cache and page.cache["key"]):
            return item
        if page.validity and not page.is_edited:
            try:
                snapshot = page.snapshot.with_content(page.content or "")
                page.snapshot.cached = self.run.cache.store(page.cache["key"], snapshot, page.validity)
            except OSError as error:
                page.warnings.append(f"The page was not cached: {error.strerror}.")
        elif not page.snapshot.cached and _outdates_entry(page):
            self.run.cache.forget(page.cache["key"])
        return item


def _outdates_entry(page: Page) -> bool:
    """A server that is busy or broken says nothing of the page."""
    status = page.status_code or 0
    return status < 500 and status != 429
