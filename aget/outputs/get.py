"""The run folder and the result of `aget get`."""

from typing import TYPE_CHECKING

from aget import urls
from aget.envelope import Json, Result, present
from aget.errors import AgetError
from aget.extraction.document import METADATA_KEYS
from aget.items import Page
from aget.jobs.fetch import GetJob
from aget.outputs.base import OnePageOutput
from aget.store import files, page_files, runs

if TYPE_CHECKING:
    from aget.query.reading import View

TRACE_FORMAT = "aget.debug_trace.v1"
MAX_BRIEF_CHARS = 160


class GetOutput(OnePageOutput):
    def __init__(self, job: GetJob) -> None:
        super().__init__("")
        self._job = job
        self._view: View | None = None
        self._refusal: AgetError | None = None

    def save(self, page: Page) -> None:
        job = self._job
        if page.content is not None:
            if job.reading:
                self._narrow(page)
            internal = self.folder / runs.CONTENT_NAMES[job.page.content.content_format]
            page_files.write_content(page, job.output or internal, external=job.output is not None)
            page_files.write_source(page, self.folder)
            page_files.write_whole(page, self.folder)
            page_files.write_screenshot(page, self.folder, job.page)
        if job.capture_trace:
            path = files.write_json(self.folder / "debug-trace.json", self._trace(page))
            trace = {"path": str(path), "media_type": "application/json", "sensitive": page.sensitive}
            page.artifacts.setdefault("debug", {})["trace"] = trace
        external = {"external_content": True} if job.output else {}
        page_files.write_metadata(page, self.folder, self._describe(page) | external)

    def finish(self, interrupted: bool, details: Json) -> Result:
        page = self.finished_page()
        if page.content is None:
            assert page.error is not None
            raise AgetError.from_json(page.error)
        if self._refusal and page.status == "ok":
            raise self._refusal
        data = self._describe(page)
        if self._job.reading.max_tokens:
            data["page_metadata"] = _brief(data["page_metadata"])
        if self._job.inline_content == "always" or (
            self._job.inline_content == "auto" and not page.sensitive
        ):
            data["content"] = page.content
        notes = [self._view.note] if self._view and self._view.note else []
        return Result(data, page.content, page.status == "ok", page.error, page.warnings, notes)

    def _narrow(self, page: Page) -> None:
        from aget.query.reading import Whole, read

        assert page.snapshot is not None
        document, options = page.snapshot.document, self._job.page
        url = page.url if "#" in page.url else page.snapshot.final_url
        whole = Whole(
            self.run_id,
            url,
            document.content,
            options.content.content_format,
            document.anchors,
            page.sensitive,
        )
        try:
            self._view = read(whole, self._job.reading)
        except AgetError as error:  # The page is stored all the same, for `aget read`.
            self._refusal = error
            page.show("", options)
        else:
            page.show(self._view.text, options, self._view.described["cut"])

    def _describe(self, page: Page) -> Json:
        reading = {"reading": self._view.described} if self._view else {}
        return page_files.describe(page, self.run_id, self._job.page) | reading

    def _trace(self, page: Page) -> Json:
        trace = self._describe(page)
        for key in ("page_metadata", "artifacts"):
            trace.pop(key, None)
        for key in ("url", "final_url"):
            if urls.is_raw(trace.get(key, "")):
                trace[key] = "raw:<redacted>"
            elif page.sensitive and key in trace:
                trace[key] = urls.redacted(trace[key])
        outcome = {"warnings": page.warnings, "timing_ms": {"total": page.elapsed_ms}}
        return {"schema_version": TRACE_FORMAT, "ok": page.status == "ok", **trace, **outcome} | present(
            error=page.error
        )


def _brief(metadata: Json) -> Json:
    """Under a token budget, metadata must not outweigh the content. `metadata.json` keeps it all."""
    return {key: metadata[key] and metadata[key][:MAX_BRIEF_CHARS] for key in METADATA_KEYS}
