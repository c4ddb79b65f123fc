"""Writes each page's files. Cache hits pass through here too, so it must load without Scrapy."""

from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from aget.engine.item_tracker import ItemTracker
from aget.envelope import to_json
from aget.errors import io_error
from aget.extraction.document import Document
from aget.items import Page, Snapshot, StoredFile, usage_of
from aget.jobs.fetch import GetJob
from aget.store import files, record, runs

if TYPE_CHECKING:
    from scrapy.crawler import Crawler


class ArtifactsPipeline:
    def __init__(self, tracker: ItemTracker, uses_thread: bool = False) -> None:
        self._uses_thread = uses_thread
        self._tracker, self._output = tracker, tracker.output
        # The user may edit the content in a folder that they named, so there it is never a link.
        self._shares_content = self._output.folder == runs.folder_of(self._output.run_id)

    @classmethod
    def from_crawler(cls, crawler: "Crawler") -> Self:
        from aget.engine.run import run_of

        # Choosing a part of a page can take long, and other runs may share the event loop.
        run = run_of(crawler)
        return cls(run.tracker, uses_thread=isinstance(run.job, GetJob) and bool(run.job.reading))

    def process_item(self, item: Any) -> Any:
        if not self._uses_thread:
            return self._process(item)
        from aget.workers.background import in_thread

        return in_thread(lambda: self._process(item), lambda: self._tracker.stop_signal.is_stopped)

    def _process(self, item: Any) -> Any:
        """A write that fails, as on a full disk, stops the run."""
        page = self._tracker.page_of(item)
        try:
            self._write(page)
        except OSError as error:
            page.artifacts = {}
            page.fail(io_error(error))
            self._tracker.stop_signal.stop(io_error(error))
        return self._tracker.updated(item, page)

    def _write(self, page: Page) -> None:
        folder, whole = self._output.folder_of(page), page.content
        if page.snapshot and whole is not None:
            _settle_title(page, page.snapshot)
            path = self._output.content_path(page, folder)
            parts = _stored_parts(page, page.snapshot, whole)
            page.offered = page.omitted if path else ()
            self._cut(page, page.snapshot, whole)
            if path:
                self._write_content(page, whole, parts, path, folder)
            _write_source(page, parts, path, folder)
            self._write_screenshot(page, folder)
        # Only unindented JSON is encoded in C, which counts when a run has many pages.
        indent = 2 if folder is self._output.folder else None
        metadata = to_json(self._output.describe(page, whole, folder), indent)
        files.write_text(folder / runs.METADATA, metadata + "\n")

    def _cut(self, page: Page, snapshot: Snapshot, whole: str) -> None:
        """Replace the item's whole content with the part that was asked for."""
        shown = self._output.show(page, whole)
        page.content, page.usage = (
            shown.text,
            usage_of(shown.text, snapshot.fetched_bytes, page.tokens_per_byte),
        )
        page.limits = {
            "max_chars": self._output.options.max_chars,
            "truncated": shown.truncated_by is not None,
            "truncated_by": shown.truncated_by,
            "content_chars_before_truncation": len(whole),
            "content_chars_after_truncation": len(shown.text),
        }

    def _write_content(
        self, page: Page, whole: str, parts: dict[str, StoredFile], path: Path, folder: Path
    ) -> None:
        # An item's record is read-only, so that a later run with --since can link to it.
        is_item = folder is not self._output.folder
        record.place(parts["record"], folder / runs.RECORD, files.SHARED if is_item else 0o600)
        if "omitted" in parts:
            record.place(parts["omitted"], folder / runs.OMITTED)
        if page.content != whole:
            files.write_text(path, f"{page.content}\n")
            record.place(parts["content"], folder / runs.WHOLE)  # `aget read` can give the rest.
        elif self._shares_content:
            record.place(parts["content"], path)
        else:
            files.write_bytes(path, parts["content"].data)
        page.artifacts["content"] = str(path)

    def _write_screenshot(self, page: Page, folder: Path) -> None:
        if page.screenshot:
            path = files.write_bytes(folder / runs.SCREENSHOT, page.screenshot)
            described = {"path": str(path), "media_type": "image/png", "sensitive": page.sensitive}
            page.artifacts.setdefault("debug", {})["screenshot"] = described
        elif self._output.options.capture_screenshot:
            page.warnings.append(
                "No screenshot was taken, because the page was not rendered. See --render always."
            )


def _settle_title(page: Page, snapshot: Snapshot) -> None:
    """The item has its title in two places, and a pipeline may have edited either."""
    metadata = page.page_metadata = page.page_metadata or {}
    if page.title == snapshot.document.metadata.get("title"):
        page.title = metadata.get("title")
    metadata["title"] = page.title


def _stored_parts(page: Page, snapshot: Snapshot, whole: str) -> dict[str, StoredFile]:
    """A page that will not be used again gets a record with only what reading it needs."""
    if snapshot.files and not page.is_edited and not page.sensitive:
        return snapshot.files
    # The HTML of a private page can hold tokens.
    source = None if page.sensitive else snapshot.document.source_html
    document = Document(whole, {}, anchors=page.anchors, omitted=page.omitted, source_html=source)
    document.stylesheets = snapshot.document.stylesheets if source else {}
    return record.encode(Snapshot("", document), key=None)


def _write_source(page: Page, parts: dict[str, StoredFile], content_path: Path | None, folder: Path) -> None:
    path = folder / runs.SOURCE
    if path == content_path:
        page.artifacts["source_html"] = str(path)
    elif "source" in parts:
        record.place(parts["source"], path)
        page.artifacts["source_html"] = str(path)
