"""The keywords of the Python API, for type checkers. They are the command line's flags, with underscores."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, TypedDict

Many = str | Sequence[str]


class PageKeywords(TypedDict, total=False):
    content_format: Literal["markdown", "html", "text", "json"]
    selector: str | None
    exclude_selector: str | None
    wait_for_selector: str | None
    full_page: bool
    front_matter: bool
    backend_option: Many
    timeout: int
    render: Literal["auto", "always", "never"]
    session: Many
    capture_screenshot: bool
    max_chars: int | None
    fresh: bool
    cache_policy: Literal["auto", "refresh", "off"]
    cache_ttl: int


class LinkKeywords(TypedDict, total=False):
    any_origin: bool
    any_path: bool
    allow_domain: Many
    include: Many
    exclude: Many
    content_type: Many
    sitemap: bool


class GetKeywords(PageKeywords, total=False):
    outline: bool
    section: Many
    query: str | None
    max_tokens: int | None
    offset: int
    output: str | Path
    inline_content: Literal["auto", "always", "never"]
    capture_trace: bool


class MapKeywords(PageKeywords, LinkKeywords, total=False):
    artifact: str
    max_links: int
    output: Literal["markdown", "json"]


class ManyKeywords(PageKeywords, total=False):
    output_dir: str | Path
    concurrency: int
    large: bool
    delay: float
    resume: str | Path
    retry_failed: bool
    since: str | Path
    mirror: str | Path
    redis: str
    job: str


class BatchKeywords(ManyKeywords, total=False):
    file: str | Path
    fail_fast: bool


class CrawlKeywords(ManyKeywords, LinkKeywords, total=False):
    max_depth: int
    ignore_robots: bool
