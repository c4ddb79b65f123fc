"""The run folder and the result of `aget get`."""

from aget import urls
from aget.envelope import Json, Result, present
from aget.errors import AgetError
from aget.items import Page
from aget.options import GetJob
from aget.store import files, page_files, runs
from aget.store.output import OnePageOutput

TRACE_FORMAT = "aget.debug_trace.v1"


class GetOutput(OnePageOutput):
    def __init__(self, job: GetJob) -> None:
        super().__init__("")
        self._job = job

    def save(self, page: Page) -> None:
        job = self._job
        if page.content is not None:
            internal = self.folder / runs.CONTENT_NAMES[job.page.content.content_format]
            page_files.write_content(page, job.output or internal, external=job.output is not None)
            page_files.write_source(page, self.folder)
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
        data = self._describe(page)
        if self._job.inline_content == "always" or (
            self._job.inline_content == "auto" and not page.sensitive
        ):
            data["content"] = page.content
        return Result(data, page.content, ok=page.status == "ok", error=page.error, warnings=page.warnings)

    def _describe(self, page: Page) -> Json:
        return page_files.describe(page, self.run_id, self._job.page)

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
