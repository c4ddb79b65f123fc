"""The files of one page, the same for a get run and for an item of a batch or crawl."""

from pathlib import Path

from aget.envelope import Json, present, to_json
from aget.items import Page
from aget.jobs.fetch import PageOptions
from aget.store import files, runs

EXTRACTOR = "aget-owned-extractor"


def write_content(page: Page, path: Path, external: bool = False) -> None:
    assert page.content is not None
    write = files.write_users_file if external else files.write_text
    page.artifacts["content"] = str(write(path, page.content + "\n"))


def write_source(page: Page, folder: Path) -> None:
    """Keep the page's own HTML, unless it is private: raw pages can hold tokens."""
    if page.snapshot and page.snapshot.document.source_html is not None and not page.sensitive:
        path = files.write_text(folder / runs.SOURCE, page.snapshot.document.source_html)
        page.artifacts["source_html"] = str(path)


def write_whole(page: Page, folder: Path) -> None:
    """What `aget read` needs beside the content: the rest of it, and the places that links can name."""
    assert page.snapshot is not None
    document = page.snapshot.document
    if page.content != document.content:
        files.write_text(folder / runs.WHOLE, document.content + "\n")
    if document.anchors:
        files.write_text(folder / runs.ANCHORS, to_json(document.anchors))


def write_screenshot(page: Page, folder: Path, options: PageOptions) -> None:
    if page.screenshot:
        path = files.write_bytes(folder / runs.SCREENSHOT, page.screenshot)
        described = {"path": str(path), "media_type": "image/png", "sensitive": page.sensitive}
        page.artifacts.setdefault("debug", {})["screenshot"] = described
    elif options.capture_screenshot:
        page.warnings.append(
            "No screenshot was taken, because the page was not rendered. See --render always."
        )


def describe(page: Page, run_id: str, options: PageOptions) -> Json:
    """The `data` of a get, without its content."""
    snapshot = page.snapshot
    return {
        "run_id": run_id,
        "url": page.url,
        **({"final_url": page.final_url} if snapshot else {}),
        "status_code": page.status_code,
        "content_type": snapshot and snapshot.content_type,
        "rendered": bool(snapshot and snapshot.rendered),
        "content_format": options.content.content_format,
        "extractor": "aget-owned-current-tab" if page.url == "current-tab" else EXTRACTOR,
        **({"page_metadata": page.page_metadata} if snapshot else {}),
        "sessions": list(options.session),
        "sensitive": page.sensitive,
        "cache": page.cache,
        "usage": page.usage,
        "artifacts": page.artifacts,
        "limits": page.limits,
        "output_options": options.content.to_json(),
    }


def write_metadata(page: Page, folder: Path, described: Json) -> None:
    page.artifacts["metadata"] = str(folder / runs.METADATA)
    outcome = {
        "warnings": page.warnings,
        "timing_ms": {"total": page.elapsed_ms},
        **present(error=page.error),
        **present(
            validators=page.snapshot
            and present(etag=page.snapshot.etag, last_modified=page.snapshot.last_modified)
        ),
    }
    metadata = {"schema_version": runs.FORMAT, "ok": page.status == "ok", **described, **outcome}
    files.write_json(folder / runs.METADATA, metadata)
