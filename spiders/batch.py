from pathlib import Path

from aget.errors import io_error, usage_error
from aget.items import Page, Target
from aget.jobs import addresses, inputs
from aget.jobs.fetch import BatchJob

from .base import PageSpider


class BatchSpider(PageSpider[BatchJob]):
    """A list of pages."""

    name = "batch"
    job_type = BatchJob

    def start_targets(self) -> list[Target]:
        if self.job.resume:
            return []
        listed = _listed(self.job.file) if self.job.file else []
        if not self.job.urls and not listed:
            raise usage_error(
                "There are no URLs to fetch.", "Give them as arguments, in --file or on --stdin."
            )
        return [
            Target(number, url) for number, url in enumerate([*self.job.urls, *map(addresses.typed, listed)])
        ]

    async def seed(self) -> None:
        first: dict[str, Target] = {}
        repeats = [
            target for target in self.run.targets if first.setdefault(target.url, target) is not target
        ]
        self.run.frontier.seed(list(first.values()), repeats)
        self.run.skip(repeats, "duplicate")

    async def follow(self, page: Page) -> None:
        if self.job.fail_fast and page.status == "failed":
            self.run.skip(self.run.frontier.drain(), "fail_fast")


def _listed(file: Path) -> list[str]:
    from aget.documents import url_lists

    try:
        return url_lists.read(inputs.read_bytes(file), file.name)
    except OSError as error:
        raise io_error(error) from None
