from aget.errors import usage_error
from aget.items import Page, Target
from aget.jobs import addresses, inputs, url_lists
from aget.jobs.fetch import BatchJob

from .base import PageSpider


class BatchSpider(PageSpider[BatchJob]):
    """A list of pages."""

    name = "batch"
    job_type = BatchJob

    def start_targets(self) -> list[Target]:
        if self.job.resume:
            return []
        listed = url_lists.read(inputs.read_text(file), file.name) if (file := self.job.file) else []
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
