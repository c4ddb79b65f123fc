"""The options of the four fetching commands, validated once. Fields are named after the flags."""

from pathlib import Path
from typing import ClassVar, Literal

from aget import __version__, urls
from aget.errors import usage_error
from aget.jobs.content import ContentOptions
from aget.jobs.values import check_range, option_group
from aget.limits import DEFAULT_TIMEOUT

DEFAULT_CONCURRENCY = 2
DEFAULT_DEPTH = 2
MAX_DELAY = 3600
MAX_CONCURRENCY = 8
MAX_DEPTH = 5
MAX_PAGES = 100
MAX_LINKS = 5000
MAX_TIMEOUT = 86_400


@option_group
class PageOptions:
    """How each page is fetched and shaped."""

    content: ContentOptions
    timeout: int = DEFAULT_TIMEOUT
    render: Literal["auto", "always", "never"] = "auto"
    session: tuple[str, ...] = ()
    capture_screenshot: bool = False
    max_chars: int | None = None
    fresh: bool = False
    cache_policy: Literal["auto", "refresh", "off"] | None = None
    cache_ttl: int = 86_400

    def __post_init__(self) -> None:
        check_range("timeout", self.timeout, 1, MAX_TIMEOUT)
        check_range("max_chars", self.max_chars, 0)
        check_range("cache_ttl", self.cache_ttl, 0)
        if self.fresh and self.cache_policy:
            raise usage_error("--fresh and --cache-policy exclude each other.", "Give one of them.")

    @property
    def policy(self) -> str:
        return self.cache_policy or ("refresh" if self.fresh else "auto")

    @property
    def user_agent(self) -> str:
        return self.content.backend.user_agent or f"aget/{__version__}"


@option_group
class LinkRules:
    """Which links map lists and crawl follows."""

    any_origin: bool = False
    any_path: bool = False
    allow_domain: tuple[str, ...] = ()
    include: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    content_type: tuple[str, ...] = ()
    sitemap: bool = False

    def __post_init__(self) -> None:
        for domain in self.allow_domain:
            if not urls.domain(domain):
                raise usage_error(f"{domain!r} is not a domain.", "Give a name such as docs.example.com.")


@option_group
class Reading:
    """Which part of a page to give."""

    outline: bool = False
    section: tuple[str, ...] = ()
    query: str | None = None
    max_tokens: int | None = None
    offset: int = 0

    def __post_init__(self) -> None:
        check_range("max_tokens", self.max_tokens, 1)
        check_range("offset", self.offset, 0)
        if self.query is not None and (self.outline or self.offset or not self.query.strip()):
            raise usage_error("--query needs words, and combines with neither --outline nor --offset.")

    def __bool__(self) -> bool:
        return any(vars(self).values())

    def check_format(self, content_format: str) -> None:
        by_section = self.outline or self.section or self.query
        if (by_section and content_format in ("html", "json")) or (self.offset and content_format == "json"):
            raise usage_error(f"The {content_format} format has no sections.", "Fetch the page as Markdown.")


@option_group
class GetJob:
    command: ClassVar[str] = "get"
    url: str
    page: PageOptions
    reading: Reading
    output: Path | None = None
    inline_content: Literal["auto", "always", "never"] = "auto"
    capture_trace: bool = False

    def __post_init__(self) -> None:
        self.reading.check_format(self.page.content.content_format)


@option_group
class MapJob:
    command: ClassVar[str] = "map"
    url: str | None = None
    artifact: str | None = None
    page: PageOptions
    links: LinkRules
    max_links: int = 500
    output: Literal["markdown", "json"] = "markdown"

    def __post_init__(self) -> None:
        check_range("max_links", self.max_links, 1, MAX_LINKS)
        if (self.url is None) == (self.artifact is None):
            raise usage_error("map needs one source.", "Give a URL or --artifact RUN_ID, not both.")
        if self.links.sitemap and self.artifact:
            raise usage_error("--sitemap fetches from a site, so it needs a URL.", "Leave out --artifact.")


@option_group
class ManyPagesJob:
    """What batch and crawl have in common."""

    page: PageOptions
    output_dir: Path | None = None
    concurrency: int | None = None
    large: bool = False
    delay: float | None = None
    resume: Path | None = None
    retry_failed: bool = False
    since: Path | None = None
    mirror: Path | None = None
    jsonl: bool = False
    redis: str | None = None
    job: str | None = None

    def __post_init__(self) -> None:
        self.check_cap("concurrency", self.concurrency, 1, MAX_CONCURRENCY)
        check_range("delay", self.delay, 0, MAX_DELAY)
        if self.retry_failed and not self.resume:
            raise usage_error("--retry-failed needs --resume.")
        if self.mirror and self.page.content.content_format != "markdown":
            raise usage_error("--mirror writes Markdown.", "Leave out --content-format.")
        if bool(self.redis) != bool(self.job):
            raise usage_error("--redis and --job go together.", "Give both.")
        if self.redis and self.page.session:
            raise usage_error("A login is never shared through Redis.", "Run this on one machine.")
        if self.redis and (self.resume or self.since or self.mirror or getattr(self, "fail_fast", False)):
            retry = "A worker resumes by itself, and aget merge takes --mirror."
            raise usage_error("--redis excludes --resume, --since, --mirror and --fail-fast.", retry)

    @property
    def requests_at_once(self) -> int:
        return self.concurrency or (MAX_CONCURRENCY if self.large else DEFAULT_CONCURRENCY)

    def check_cap(self, name: str, value: int | None, low: int, cap: int) -> None:
        is_over = value is not None and value > cap
        check_range(name, value, low, None if self.large else cap, "--large lifts this cap." * is_over)


@option_group
class BatchJob(ManyPagesJob):
    command: ClassVar[str] = "batch"
    urls: tuple[str, ...] = ()
    file: Path | None = None
    fail_fast: bool = False


@option_group
class CrawlJob(ManyPagesJob):
    command: ClassVar[str] = "crawl"
    url: str
    limit: int
    links: LinkRules
    max_depth: int | None = None
    ignore_robots: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        self.check_cap("limit", self.limit, 1, MAX_PAGES)
        self.check_cap("max_depth", self.max_depth, 0, MAX_DEPTH)

    @property
    def depth_limit(self) -> float:
        return (float("inf") if self.large else DEFAULT_DEPTH) if self.max_depth is None else self.max_depth


Job = GetJob | MapJob | BatchJob | CrawlJob
JOB_TYPES: dict[str, type[Job]] = {"get": GetJob, "map": MapJob, "batch": BatchJob, "crawl": CrawlJob}
