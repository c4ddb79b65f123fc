"""Makes each page's record before any of the user's pipelines can change the page, and updates the cache."""

from typing import Any

from aget.engine.run import RunComponent
from aget.items import Page, Snapshot
from aget.store import record


class RecordPipeline(RunComponent):
    def process_item(self, item: Any) -> Any:
        page, cache = self.run.tracker.page_of(item), self.run.cache
        if not (snapshot := page.snapshot):
            return item
        was_stored = bool(snapshot.files)
        if not was_stored and cache.options_key and _is_reusable(page, snapshot):
            snapshot.files = record.encode(snapshot.with_content(page.content or ""), cache.options_key)
        if not (key := page.cache and page.cache["key"]):
            return item
        if page.validity and snapshot.files:
            try:
                cache.store(key, snapshot, page.validity)
            except OSError as error:
                page.warnings.append(f"The page was not cached: {error.strerror}.")
        elif not was_stored and _outdates_entry(page):
            cache.forget(key)
        return item


def _is_reusable(page: Page, snapshot: Snapshot) -> bool:
    """Whether the cache or a later `--since` could answer with this page."""
    is_as_sent = page.status == "ok" and not page.doubt and not page.is_edited
    return is_as_sent and bool(page.validity or snapshot.etag or snapshot.last_modified)


def _outdates_entry(page: Page) -> bool:
    """A server that is busy or broken says nothing of the page."""
    status = page.status_code or 0
    return status < 500 and status != 429
