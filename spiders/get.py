from aget.items import Target
from aget.jobs.fetch import GetJob

from .base import PageSpider


class GetSpider(PageSpider[GetJob]):
    """One page."""

    name = "get"
    job_type = GetJob

    def start_targets(self) -> list[Target]:
        return [Target(0, self.job.url)]
