from aget.errors import io_error
from aget.items import Page
from aget.runtime.run import RunComponent


class ArtifactsPipeline(RunComponent):
    """Writes each page's files. A disk that takes no more stops the run."""

    def process_item(self, item: Page) -> Page:
        try:
            self.run.output.save(item)
        except OSError as error:
            item.artifacts = {}
            item.fail(io_error(error))
            self.run.stop(io_error(error))
        return item
