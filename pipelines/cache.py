from typing import Any

from aget.runtime.run import RunComponent


class CachePipeline(RunComponent):
    """Stores the pages that the cache middleware cleared for storing, as the site sent them."""

    def process_item(self, item: Any) -> Any:
        page = self.run.delivery.page_of(item)
        if page.is_cacheable and page.snapshot and page.cache and not page.is_edited:
            try:
                snapshot = page.snapshot.with_content(page.content or "")
                key, site_ttl = page.cache["key"], page.cache.get("site_ttl_seconds")
                page.snapshot.cached = self.run.cache.store(key, snapshot, site_ttl)
            except OSError as error:
                page.warnings.append(f"The page was not cached: {error.strerror}.")
        return item
