"""What a later run needs of an item, so as not to extract an unchanged page again."""

import json
import zlib
from pathlib import Path
from typing import Self

from aget.extraction.document import Document, Link, OmittedPart
from aget.items import Snapshot
from aget.store import files
from aget.store.output_folder import EXTRACTION
from aget.store.runs import SOURCE, StoredPage

FORMAT = "aget.extraction.v1"

_KEPT = ("metadata", "links", "link_count", "anchors", "omitted", "warnings")


def write(folder: Path, snapshot: Snapshot, content: str, shaping: str) -> None:
    """`shaping` stands for the extractor's version and every option that shapes the content."""
    if isinstance(snapshot.cached, PreviousCopy):
        files.share(snapshot.cached.folder / EXTRACTION, folder / EXTRACTION)
        return
    record = {"schema_version": FORMAT, "checksum": _checksum(content, shaping)}
    document = {name: vars(snapshot.document)[name] for name in _KEPT}
    files.write_stamped(
        folder / EXTRACTION, json.dumps(record | {"document": document}).encode(), files.SHARED
    )


class PreviousCopy:
    """An item of an earlier run, whose files the new item shares."""

    def __init__(self, page: StoredPage, document: Document) -> None:
        self.url, self.folder = page.url, page.folder
        stored, validators = page.metadata, page.metadata["validators"]
        self.snapshot = Snapshot(
            page.final_url,
            document,
            stored["status_code"],
            stored["content_type"],
            stored["usage"]["fetched_bytes"],
            etag=validators.get("etag"),
            last_modified=validators.get("last_modified"),
            cached=self,
        )

    @classmethod
    def of(cls, page: StoredPage, shaping: str) -> Self | None:
        """None if other options made it, or if its content has been edited since."""
        try:
            record, content = files.read_object(page.folder / EXTRACTION), page.content()
            if (record["schema_version"], record["checksum"]) != (FORMAT, _checksum(content, shaping)):
                return None
            document = Document(content, **record["document"])
            document.links = [Link(*link) for link in document.links]
            document.omitted = [OmittedPart(*part) for part in document.omitted]
            document.source_html = "" if "source_html" in page.metadata["artifacts"] else None
            return cls(page, document)
        except (OSError, ValueError, TypeError, LookupError):
            return None

    def place(self, role: str, path: Path, text: str) -> None:
        if role == "source":  # It was never read.
            files.share(self.folder / SOURCE, path)
        else:
            files.write_text(path, text)


def _checksum(content: str, shaping: str) -> int:
    return zlib.crc32(f"{shaping} {content}".encode(errors="replace"))
