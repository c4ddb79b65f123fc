"""The values that travel from the frontier through the spider to the pipelines."""

from dataclasses import dataclass, field
from typing import NamedTuple, Self

from aget import urls
from aget.envelope import Json, present
from aget.errors import AgetError, Code
from aget.extraction.document import Document, Link
from aget.extraction.truncate import truncate
from aget.jobs.fetch import PageOptions

CHARS_PER_TOKEN = 4


def estimate_tokens(chars: int) -> int:
    return -(-chars // CHARS_PER_TOKEN)


class Target(NamedTuple):
    """A URL that a run has promised one manifest row."""

    number: int
    url: str
    depth: int = 0
    source_url: str | None = None

    @classmethod
    def from_json(cls, stored: object) -> Self:
        match stored:
            case [int(number), str(url), int(depth), str() | None as source_url]:
                return cls(number, url, depth, source_url)
        raise ValueError("not a target")


@dataclass(eq=False, repr=False)
class Snapshot:
    """A fetched and extracted page, whole. The cache stores these."""

    final_url: str
    document: Document
    status_code: int | None = None
    content_type: str | None = None
    fetched_bytes: int = 0
    rendered: bool = False
    etag: str | None = None
    last_modified: str | None = None


@dataclass(eq=False)
class Page:
    """The item: what became of one target."""

    index: int
    url: str
    depth: int = 0
    source_url: str | None = None
    status: str = "ok"
    reason: str | None = None
    error: Json | None = None
    final_url: str | None = None
    status_code: int | None = None
    title: str | None = None
    content: str | None = None
    page_metadata: Json | None = None
    sensitive: bool = False
    cache: Json | None = None
    usage: Json | None = None
    limits: Json | None = None
    warnings: list[str] = field(default_factory=list)
    artifacts: Json = field(default_factory=dict)
    elapsed_ms: int = 0
    snapshot: Snapshot | None = field(default=None, repr=False)
    screenshot: bytes | None = field(default=None, repr=False)
    # Pages that the site's sitemaps list, on the start page alone.
    listed_links: list[Link] = field(default_factory=list, repr=False)
    change: str | None = None
    cacheable: bool = False

    @classmethod
    def of(cls, target: Target) -> Self:
        return cls(target.number, urls.without_credentials(target.url), target.depth, target.source_url)

    def fill(self, snapshot: Snapshot, options: PageOptions) -> Self:
        document = snapshot.document
        self.snapshot = snapshot
        self.final_url = snapshot.final_url
        self.status_code = snapshot.status_code
        self.title = document.metadata.get("title")
        self.page_metadata = document.metadata
        self.warnings += document.warnings
        self.show(document.content, options)
        if (snapshot.status_code or 0) >= 400:
            self.fail(_http_error(snapshot.status_code or 0))
        return self

    def show(self, part: str, options: PageOptions, is_cut: bool = False) -> None:
        """Make the whole document, or a part of it, the content. `is_cut` if a token budget ended it."""
        snapshot = self.snapshot
        assert snapshot is not None
        self.content = content = truncate(part, options.max_chars, options.content.content_format)
        truncated_by = "max_chars" if content != part else "max_tokens" if is_cut else None
        tokens = estimate_tokens(len(content))
        self.usage = {
            "fetched_bytes": snapshot.fetched_bytes,
            "content_bytes": len(content.encode()),
            "estimated_tokens": tokens,
            "estimated_tokens_saved": max(0, estimate_tokens(snapshot.fetched_bytes) - tokens),
        }
        self.limits = {
            "max_chars": options.max_chars,
            "truncated": truncated_by is not None,
            "truncated_by": truncated_by,
            "content_chars_before_truncation": len(snapshot.document.content),
            "content_chars_after_truncation": len(content),
        }

    def fail(self, error: AgetError) -> Self:
        self.status, self.error = "failed", error.to_json()
        return self

    def skip(self, reason: str) -> Self:
        self.status, self.reason = "skipped", reason
        return self

    def row(self) -> Json:
        """This page's line in a manifest."""
        return {
            "index": self.index,
            "url": self.url,
            "final_url": self.final_url,
            "depth": self.depth,
            "status": self.status,
        } | present(
            source_url=self.source_url,
            reason=self.reason,
            change=self.change,
            title=None if self.sensitive else self.title,
            artifacts=self.artifacts,
            cache=self.cache,
            usage=self.usage,
            warnings=self.warnings,
            error=self.error,
        )


def _http_error(status: int) -> AgetError:
    if status in (401, 403):
        retry = "The page may need a login: see aget session --help."
    elif status == 407:
        retry = "Check the credentials in your proxy variables."
    elif status == 429 or status >= 500:
        retry = "Try again later."
    else:
        retry = "Check the address."
    return AgetError(Code.HTTP, f"The server answered with HTTP {status}.", retry)
