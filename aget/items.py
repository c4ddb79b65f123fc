"""The values that travel from the frontier through the spider to the pipelines."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import IO, NamedTuple, Self

from aget import urls
from aget.envelope import Json, present
from aget.errors import AgetError, Code, Reason
from aget.extraction.document import Document, OmittedPart
from aget.extraction.doubt import EMPTY_WARNING, Doubt


def usage_of(content: str, fetched_bytes: int, tokens_per_byte: float) -> Json:
    content_bytes = len(content.encode(errors="replace"))
    return {
        "fetched_bytes": fetched_bytes,
        "content_bytes": content_bytes,
        "estimated_tokens": round(content_bytes * tokens_per_byte),
        "estimated_tokens_saved": round(max(0, fetched_bytes - content_bytes) * tokens_per_byte),
    }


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


class Validity(NamedTuple):
    """When a cached page may be used without asking its site."""

    received_at: float
    site_ttl: int | None
    """The seconds that the site allows from then on, if it sets a limit."""
    headers: dict[str, str]
    """The caching headers of the last response."""
    varies_by_cookie: bool


@dataclass(eq=False, repr=False)
class StoredFile:
    """One file of a stored page."""

    data: bytes
    checksum: int
    shared: tuple[str, tuple[int, int]] | None = None
    """The path, size and time of a read-only copy that a run can link to."""


@dataclass(eq=False, repr=False)
class Snapshot:
    """A fetched and extracted page."""

    final_url: str
    document: Document
    status_code: int | None = None
    content_type: str | None = None
    fetched_bytes: int = 0
    rendered: bool = False
    etag: str | None = None
    last_modified: str | None = None
    local_hops: dict[str, str | None] = field(default_factory=dict)
    """The origin of each hop that was local, with the address that it led to, if that is known."""
    files: dict[str, StoredFile] = field(default_factory=dict)
    """The page as `store.record` stores it, if it came from disk or may be used again."""

    def with_content(self, content: str) -> Self:
        return replace(self, document=replace(self.document, content=content))


class _Attachments:
    """Attributes of an item that are not its fields, so that feed exports leave them out."""

    snapshot: Snapshot | None = None
    """Its document has no content: the item's `content` is the only text."""
    extracted_hash: int | None = None
    screenshot: bytes | None = None
    raw_body: IO[bytes] | None = None
    """What `--raw` saves."""
    link_list: Json | None = None
    """What map's link rule has chosen."""
    offered: Sequence[OmittedPart] = ()
    """The omitted parts that were stored beside the content."""
    doubt: Doubt | None = None
    validity: Validity | None = None
    """None unless the page may be cached."""


@dataclass(eq=False)
class Page(_Attachments):
    """The item: the outcome of one target. Writing it cuts its content to the part that was asked for."""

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
    change: str | None = None

    @classmethod
    def of(cls, target: Target) -> Self:
        return cls(target.number, urls.without_credentials(target.url), target.depth, target.source_url)

    @property
    def is_edited(self) -> bool:
        """Whether a pipeline has changed the content."""
        return hash(self.content) != self.extracted_hash

    @property
    def anchors(self) -> dict[str, int]:
        """Where each id of the page lies in the content, if no pipeline has edited that."""
        return {} if self.is_edited or not self.snapshot else self.snapshot.document.anchors

    @property
    def omitted(self) -> list[OmittedPart]:
        """A pipeline that edited the content never saw these, so they may hold what it meant to remove."""
        return [] if self.is_edited or not self.snapshot else self.snapshot.document.omitted

    @property
    def tokens_per_byte(self) -> float:
        return (self.snapshot.document if self.snapshot else Document).tokens_per_byte

    def fill(self, snapshot: Snapshot) -> Self:
        document = snapshot.document
        self.content, self.extracted_hash = document.content, hash(document.content)
        self.snapshot = snapshot.with_content("")
        self.final_url = snapshot.final_url
        self.status_code = snapshot.status_code
        self.title = document.metadata.get("title")
        self.page_metadata = dict(document.metadata)
        self.warnings += document.warnings
        self.doubt = document.doubt
        self.usage = usage_of(document.content, snapshot.fetched_bytes, self.tokens_per_byte)
        if (snapshot.status_code or 0) >= 400:
            self.fail(_http_error(snapshot.status_code or 0))
            self.warnings = [warning for warning in self.warnings if not warning.startswith(EMPTY_WARNING)]
        elif self.doubt == Doubt.NOT_FOUND:
            self.warnings.append("The page says that what you asked for was not found. Check the address.")
        return self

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
            doubt=self.doubt if self.status == "ok" else None,
            title=None if self.sensitive else self.title,
            artifacts=self.artifacts,
            cache=self.cache,
            usage=self.usage,
            warnings=self.warnings,
            error=self.error,
        )


def is_sound(row: Json) -> bool:
    """Whether a manifest row holds the page that was asked for, whole."""
    return row["status"] == "ok" and "doubt" not in row


def wants_login(row: Json) -> bool:
    return bool(row.get("error", {}).get("reason") == "login_required")


# Called with each finished page and the number of scheduled pages.
OnPage = Callable[[Page, int], None]


def _http_error(status: int) -> AgetError:
    if status in (401, 403):
        retry = "The page may need a login: see aget session --help."
    elif status == 407:
        retry = "Check the credentials in your proxy variables."
    elif status == 429 or status >= 500:
        retry = "Try again later."
    else:
        retry = "Check the address."
    return AgetError(
        Reason.RATE_LIMITED if status == 429 else Code.HTTP, f"The server answered with HTTP {status}.", retry
    )
