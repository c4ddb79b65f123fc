from aget.items import Page
from aget.runtime.run import RunComponent


class CachePipeline(RunComponent):
    """Stores the pages that the cache middleware cleared for storing."""

    def process_item(self, item: Page) -> Page:
        if item.cacheable and item.snapshot and item.cache:
            try:
                self.run.cache.store(item.cache["key"], item.snapshot)
            except OSError as error:
                item.warnings.append(f"The page was not cached: {error.strerror}.")
        return item
