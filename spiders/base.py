"""What the four spiders share: turning each target into exactly one page."""

import time
from collections.abc import AsyncIterator, Sequence
from typing import Any, ClassVar, Generic, Self, TypeVar

from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.http import Response
from twisted.python.failure import Failure

from aget import arguments, inputs, urls
from aget.envelope import Result
from aget.errors import AgetError, Code, io_error
from aget.extraction.document import Document, Source
from aget.extraction.media import Kind, kind_of
from aget.failures import explain
from aget.items import Page, Snapshot, Target
from aget.options import Job
from aget.pool import ExtractionPool
from aget.responses import header_of, text_of
from aget.run import Run
from aget.sessions.replay import Replay
from aget.store.output import Output

J = TypeVar("J", bound=Job)

# Pages that may be downloading or awaiting extraction, for each unit of concurrency.
BACKLOG_FACTOR = 4


class PageSpider(Spider, Generic[J]):
    job_type: ClassVar[type[Job]]
    job: J
    run: Run
    pool: ExtractionPool
    private: bool

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        """Takes a ready `job`, or its options as spider arguments."""
        job, on_page = kwargs.pop("job", None), kwargs.pop("on_page", None)
        kwargs.pop("_job", None)  # Scrapyd's own id.
        spider = super().from_crawler(crawler, *args)
        spider.job = job or arguments.build(cls.job_type, kwargs)  # type: ignore[assignment]
        concurrency = getattr(spider.job, "concurrency", 1)
        crawler.settings.setdict(
            {
                "CONCURRENT_REQUESTS": concurrency,
                "CONCURRENT_REQUESTS_PER_DOMAIN": concurrency,
                "USER_AGENT": spider.job.page.user_agent,
            },
            priority="spider",
        )
        concurrency = crawler.settings.getint("CONCURRENT_REQUESTS") or concurrency
        targets = spider.start_targets()
        spider.pool = ExtractionPool(concurrency)
        # With --fail-fast, no page starts before the last one's outcome is known.
        backlog = 1 if getattr(spider.job, "fail_fast", False) else BACKLOG_FACTOR
        replay = Replay(spider.job.page.session)
        spider.private = bool(replay.sessions) or any(
            t.url != urls.without_credentials(t.url) for t in targets
        )
        spider.run = Run(spider.job, spider.open_output(), replay, spider.private, concurrency * backlog)
        spider.run.on_page = on_page
        spider.begin(targets)
        return spider

    def start_targets(self) -> list[Target]:
        raise NotImplementedError

    def open_output(self) -> Output:
        raise NotImplementedError

    def begin(self, targets: Sequence[Target]) -> None:
        self.run.schedule(targets)

    async def follow(self, page: Page) -> None:
        """The link rule: change the frontier in view of a finished page."""

    async def start(self) -> AsyncIterator[Any]:
        """Nothing: the scheduler takes requests from the run's frontier."""
        return
        yield

    async def parse(self, response: Response, **_: Any) -> list[Page]:
        assert response.request is not None
        page = self._page(response.request)
        started = time.monotonic()
        try:
            page.fill(response.meta.get("snapshot") or await self._snapshot(response), self.job.page)
            page.cacheable = page.status == "ok" and response.meta.get("cacheable", False)
        except AgetError as error:
            page.fail(error)
        except Exception as error:  # One bad page never stops a run.
            self.logger.exception("Extraction failed on page %s", page.index)
            message = f"The extractor failed on this page ({type(error).__name__})."
            page.fail(AgetError(Code.EXTRACTION_FAILED, message, "Try --content-format text."))
        page.elapsed_ms += round((time.monotonic() - started) * 1000)
        return await self._finish(page)

    async def failed(self, failure: Failure) -> list[Page]:
        if self.run.stopped:
            return []
        page = self._page(failure.request)  # type: ignore[attr-defined]
        return await self._finish(page.fail(explain(failure.value or Exception())))

    def closed(self, reason: str) -> None:
        self.pool.close()

    def result(self) -> Result:
        if self.run.failure:
            raise self.run.failure
        assert self.run.result is not None
        return self.run.result

    def _page(self, request: Request) -> Page:
        page = Page.of(request.meta["target"])
        lookup = request.meta.get("cache_lookup")
        page.cache = lookup and lookup.to_json()
        page.sensitive = self.run.private
        page.warnings += request.meta.get("login_warnings", ())
        page.screenshot = request.meta.get("screenshot")
        timeout = self.job.page.timeout
        page.elapsed_ms = round((timeout - request.meta.get("seconds_left", timeout)) * 1000)
        return page

    async def _finish(self, page: Page) -> list[Page]:
        try:
            await self.follow(page)
        except OSError as error:
            self.run.stop(io_error(error))
        return [page]

    async def _snapshot(self, response: Response) -> Snapshot:
        url, rendered = response.meta["target"].url, "playwright" in response.flags
        remote = urls.is_http(response.url)
        if 300 <= response.status < 400:
            message = (
                f"The server answered with HTTP {response.status}, but with no HTTP(S) address to go to."
            )
            raise AgetError(Code.EXTRACTION_FAILED, message, "Check the address.")
        final_url = urls.without_credentials(urls.http_url(response.url)) if remote else url
        final_url += urls.route_fragment(response.url) if rendered else ""
        content_type = header_of(response, "Content-Type")
        try:
            kind = kind_of(content_type, response.body)
            body = response.body if kind is Kind.PDF else text_of(response)
            source = Source(final_url, inputs.base_url(final_url), kind, body, rendered)
            document = await self.pool.extract(source, self.job.page.content, self.run.scheduled)
        except AgetError:
            # The status says more than the fact that an error page is unreadable.
            if response.status < 400:
                raise
            document = Document("")
        document.warnings += response.meta.get("warnings", ())
        return Snapshot(
            final_url,
            document,
            status_code=response.status if remote else None,
            content_type=content_type,
            fetched_bytes=len(response.body),
            rendered=rendered,
            etag=header_of(response, "ETag"),
            last_modified=header_of(response, "Last-Modified"),
        )
