"""A page's metadata, which has one form for a get run and for an item of a batch or crawl."""

from pathlib import Path

from aget.envelope import Json, present
from aget.items import Page
from aget.jobs.fetch import PageOptions
from aget.reading import omitted
from aget.store import runs

EXTRACTOR = "aget-owned-extractor"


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
        "omitted": omitted.describe(page.offered, page.tokens_per_byte, with_labels=not page.sensitive),
        "output_options": options.content.to_json(),
    }


def with_outcome(page: Page, folder: Path, described: Json) -> Json:
    """The content of `metadata.json`."""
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
    return {"schema_version": runs.FORMAT, "ok": page.status == "ok", **described, **outcome}
