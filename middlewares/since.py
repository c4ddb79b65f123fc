"""`--since`: asks only for what has changed, and answers a 304 with the earlier run's copy."""

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response, TextResponse

from aget.engine.download.fetch import fetch_of
from aget.engine.download.responses import ask_if_changed, is_at
from aget.engine.run import RunComponent
from aget.store.cache import shaping_of
from aget.store.extraction_record import PreviousCopy
from aget.store.runs import SOURCE, StoredPage


class SinceMiddleware(RunComponent):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._shaping = shaping_of(self.run.job.page)

    def process_request(self, request: Request) -> None:
        if self.run.previous_run and fetch_of(request).target:
            page = self._reusable(request)
            validators = (page.metadata.get("validators") if page else None) or {}
            ask_if_changed(request, validators.get("etag"), validators.get("last_modified"))

    def process_response(self, request: Request, response: Response) -> Response:
        if response.status != 304 or not (page := self._reusable(request)):
            return response
        fetch = fetch_of(request)
        fetch.keep_out_of_cache()
        if copy := PreviousCopy.of(page, self._shaping):
            fetch.snapshot = copy.snapshot
            return response
        validators, source = page.metadata["validators"], page.source_html()
        fetch.content_type = page.metadata["content_type"]
        headers = {
            "Content-Type": "text/plain" if source is None else "text/html",
            "ETag": validators.get("etag"),
            "Last-Modified": validators.get("last_modified"),
        }
        # The page is extracted again, since the options or aget itself have changed.
        return TextResponse(response.url, headers=headers, body=source or page.content(), encoding="utf-8")

    def _reusable(self, request: Request) -> StoredPage | None:
        """The earlier page, if what was kept of it can stand for the server's answer."""
        previous_run, target = self.run.previous_run, fetch_of(request).target
        page = previous_run.page(target.url) if previous_run and target else None
        if not page or not page.metadata.get("validators") or not is_at(request, page.final_url):
            return None
        if "html" in str(page.metadata.get("content_type") or "html"):
            return page if (page.folder / SOURCE).exists() and page.content_path.name != SOURCE else None
        options = self.run.job.page.content
        is_verbatim = options.content_format in ("markdown", "text") and not options.front_matter
        return (
            page
            if is_verbatim
            and page.metadata["output_options"] == options.to_json()
            and page.content_path.exists()
            else None
        )
