import io

from scrapy.http import Response

from aget.engine.download.fetch import Fetch
from aget.engine.download.responses import is_html
from aget.engine.snapshots import unread_snapshot
from aget.items import Page, Target
from aget.jobs.fetch import GetJob

from .base import PageSpider


class GetSpider(PageSpider[GetJob]):
    """One page."""

    name = "get"
    job_type = GetJob

    def start_targets(self) -> list[Target]:
        return [Target(0, self.job.url)]

    async def fill(self, page: Page, response: Response, fetch: Fetch) -> None:
        if not self.job.raw:
            await super().fill(page, response, fetch)
            if self.job.gathering.all and page.status == "ok":
                await self._gather(page, fetch)
            return
        page.raw_body = fetch.raw_body or io.BytesIO(response.body)
        # A web page is read only to see whether it is a login form or a bot check.
        if is_html(response) and response.body:
            await super().fill(page, response, fetch)
            page.warnings.clear()
        else:
            page.fill(unread_snapshot(response, fetch))

    async def _gather(self, page: Page, fetch: Fetch) -> None:
        from aget.engine.gathering import Gatherer

        assert page.snapshot is not None
        first = page.snapshot.with_content(page.content or "")
        whole = await Gatherer(self.crawler, self._reader, self.job.gathering).gather(first, fetch)
        page.warnings[:] = dict.fromkeys(page.fill(whole).warnings)
