"""Writes each page's files. Cache hits pass through here too, so it must load without Scrapy."""

from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from aget.engine.item_tracker import ItemTracker
from aget.envelope import to_json
from aget.errors import io_error
from aget.items import Page, Snapshot, usage_of
from aget.store import files, runs

if TYPE_CHECKING:
    from scrapy.crawler import Crawler


class ArtifactsPipeline:
    def __init__(self, tracker: ItemTracker) -> None:
        self._tracker, self._output = tracker, tracker.output
        # In a folder that the user named, the content is theirs to edit, and so a copy.
        self._shares_content = self._output.folder == runs.folder_of(self._output.run_id)

    @classmethod
    def from_crawler(cls, crawler: "Crawler") -> Self:
        from aget.engine.run import run_of

        return cls(run_of(crawler).tracker)

    def process_item(self, item: Any) -> Any:
        """A disk that takes no more stops the run."""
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
            if path:
                _write_reading_aids(page, folder)
            is_edited = page.is_edited
            self._cut(page, page.snapshot, whole)
            if path:
                _write_content(page, whole, path, folder, self._shares_content and not is_edited)
            _write_source(page, page.snapshot, path, folder)
            self._write_screenshot(page, folder)
        # Only unindented JSON is encoded in C, which counts when a run has many pages.
        indent = 2 if folder is self._output.folder else None
        metadata = to_json(self._output.describe(page, whole, folder), indent)
        files.write_text(folder / runs.METADATA, metadata + "\n")

    def _cut(self, page: Page, snapshot: Snapshot, whole: str) -> None:
        """From here on, the item holds what is shown of its content."""
        shown = self._output.show(page, whole)
        page.content, page.usage = shown.text, usage_of(shown.text, snapshot.fetched_bytes)
        page.limits = {
            "max_chars": self._output.options.max_chars,
            "truncated": shown.truncated_by is not None,
            "truncated_by": shown.truncated_by,
            "content_chars_before_truncation": len(whole),
            "content_chars_after_truncation": len(shown.text),
        }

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


def _write_reading_aids(page: Page, folder: Path) -> None:
    if page.anchors:
        _place(page, "anchors", folder / runs.ANCHORS, to_json(page.anchors))
    if page.omitted:
        page.offered = page.omitted
        stored = {"schema_version": runs.OMITTED_FORMAT, "parts": [part._asdict() for part in page.omitted]}
        _place(page, "omitted", folder / runs.OMITTED, to_json(stored))


def _write_content(page: Page, whole: str, path: Path, folder: Path, is_shared: bool) -> None:
    is_cut = page.content != whole
    role = "view" if is_cut else "content"
    _place(page, role if is_shared else None, path, f"{page.content}\n")
    page.artifacts["content"] = str(path)
    if is_cut:  # `aget read` can give the rest.
        _place(page, "content", folder / runs.WHOLE, whole + "\n")


def _place(page: Page, role: str | None, path: Path, text: str) -> None:
    if role and page.snapshot and page.snapshot.cached and not page.sensitive:
        page.snapshot.cached.place(role, path, text)
    else:
        files.write_text(path, text)


def _write_source(page: Page, snapshot: Snapshot, content_path: Path | None, folder: Path) -> None:
    """Keep the page's own HTML, unless it is private: raw pages can hold tokens."""
    path, html = folder / runs.SOURCE, snapshot.document.source_html
    if path == content_path:
        page.artifacts["source_html"] = str(path)
    elif html is not None and not page.sensitive:
        _place(page, "source", path, html)
        page.artifacts["source_html"] = str(path)
