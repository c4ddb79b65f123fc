"""What the four spiders share: turning each target into exactly one page."""

import contextlib
import time
from collections.abc import AsyncIterator, Sequence
from typing import Any, ClassVar, Generic, Self, TypeVar

from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.http import Response
from twisted.python.failure import Failure

from aget import inputs, urls
from aget.crawling.frontier import Frontier
from aget.crawling.scope import Scope
from aget.download.exceptions import explain
from aget.download.responses import header_of, is_whole_range, may_be_cut_off, text_of
from aget.envelope import Result
from aget.errors import AgetError, Code, Interrupted
from aget.extraction.document import Document, Source
from aget.extraction.media import Kind, kind_of
from aget.items import Page, Snapshot, Target
from aget.jobs.fetch import Job, LinkRules
from aget.outputs.base import Output
from aget.runtime.pool import ExtractionPool
from aget.runtime.resume import build_job
from aget.runtime.run import Run
from aget.sessions.replay import Replay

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
        """Takes a `built_job`, or its options as spider arguments."""
        job, on_page = kwargs.pop("built_job", None), kwargs.pop("on_page", None)
        kwargs.pop("_job", None)  # Scrapyd's own id.
        spider = super().from_crawler(crawler, *args)
        spider.job = job or build_job(cls.job_type, kwargs)  # type: ignore[assignment]
        crawler.settings.setdict(spider.scrapy_settings(), priority="spider")
        concurrency = crawler.settings.getint("CONCURRENT_REQUESTS") or 1
        targets, replay = spider.start_targets(), Replay(spider.job.page.session)
        spider.private = bool(replay.sessions) or any(
            t.url != urls.without_credentials(t.url) for t in targets
        )
        spider.pool = ExtractionPool(None if getattr(spider.job, "large", False) else concurrency)
        # With --fail-fast, no page starts before the last one's outcome is known.
        backlog = 1 if getattr(spider.job, "fail_fast", False) else BACKLOG_FACTOR
        output = spider.open_output(targets)
        spider.run = Run(
            spider.job, output, spider.open_frontier(concurrency * backlog), replay, spider.private
        )
        spider.run.on_page = on_page
        spider.begin(targets)
        return spider

    def scrapy_settings(self) -> dict[str, Any]:
        concurrency = getattr(self.job, "requests_at_once", 1)
        return {
            "CONCURRENT_REQUESTS": concurrency,
            "CONCURRENT_REQUESTS_PER_DOMAIN": concurrency,
            "USER_AGENT": self.job.page.user_agent,
        }

    def start_targets(self) -> list[Target]:
        raise NotImplementedError

    def open_output(self, targets: Sequence[Target]) -> Output:
        raise NotImplementedError

    def open_frontier(self, max_in_flight: int) -> Frontier:
        return Frontier(max_in_flight)

    def begin(self, targets: Sequence[Target]) -> None:
        self.run.schedule(targets)

    async def follow(self, page: Page) -> None:
        """The link rule: change the frontier in view of a finished page."""

    async def add_listed_links(self, page: Page, rules: LinkRules) -> bool:
        """`--sitemap`, on the start page. Tells whether every sitemap could be read."""
        if page.status != "ok" or not page.snapshot or not urls.is_http(page.snapshot.final_url):
            return False
        from aget.download.sitemaps import Sitemaps

        links = (link.url for link in page.snapshot.document.links)
        sitemaps = Sitemaps(
            self.crawler, self.run, Scope.around(rules, page.url, page.snapshot.final_url, links)
        )
        await sitemaps.read()
        if self.run.stopped:
            raise Interrupted
        page.listed_links = list(sitemaps.links.values())
        page.warnings += sitemaps.warnings or ["The site lists no pages in a sitemap."] * (not sitemaps.links)
        return not sitemaps.warnings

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
        with self.run.stopping_on_failure(), contextlib.suppress(Interrupted):
            await self.follow(page)
            return [page]
        return []  # Its links are not on record, so it has not finished.

    async def _snapshot(self, response: Response) -> Snapshot:
        url, rendered = response.meta["target"].url, "playwright" in response.flags
        remote = urls.is_http(response.url)
        if 300 <= response.status < 400:
            message = (
                f"The server answered with HTTP {response.status}, but with no HTTP(S) address to go to."
            )
            raise AgetError(Code.EXTRACTION_FAILED, message, "Check the address.")
        if response.status == 206 and not is_whole_range(response):
            raise AgetError(Code.EXTRACTION_FAILED, "The server sent only a part of the page.", "Try again.")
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
        if may_be_cut_off(response):
            document.warnings.append("The page may be cut off: it has no stated length and no closing tag.")
            response.meta["cacheable"] = False
        document.warnings += response.meta.get("warnings", ())
        return Snapshot(
            final_url,
            document,
            status_code=response.status if remote else None,
            content_type=response.meta.get("content_type", content_type),
            fetched_bytes=len(response.body),
            rendered=rendered,
            etag=header_of(response, "ETag"),
            last_modified=header_of(response, "Last-Modified"),
        )
