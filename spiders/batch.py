from collections.abc import Sequence

from aget import inputs
from aget.errors import usage_error
from aget.items import Page, Target
from aget.jobs.fetch import BatchJob

from .many import ManyPagesSpider


class BatchSpider(ManyPagesSpider[BatchJob]):
    """A list of pages."""

    name = "batch"
    job_type = BatchJob

    def start_targets(self) -> list[Target]:
        if self.job.resume:
            return []
        listed = inputs.url_lines(inputs.read_text(self.job.file)) if self.job.file else []
        if not self.job.urls and not listed:
            raise usage_error(
                "There are no URLs to fetch.", "Give them as arguments, in --file or on --stdin."
            )
        return [Target(number, url) for number, url in enumerate([*self.job.urls, *listed])]

    def schedule_first(self, targets: Sequence[Target]) -> None:
        first: dict[str, Target] = {}
        repeats = [target for target in targets if first.setdefault(target.url, target) is not target]
        self.output.promise(repeats if self.shared else targets)
        self.schedule_unfinished(list(first.values()), len(targets))
        for target in repeats:
            if target.number not in self.output.journal.history.rows:
                self.run.record(Page.of(target).skip("duplicate"))

    async def follow(self, page: Page) -> None:
        if self.job.fail_fast and page.status == "failed":
            for target in self.run.frontier.drain():
                self.run.record(Page.of(target).skip("fail_fast"))
