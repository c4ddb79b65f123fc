"""The keywords of the Python API, for type checkers. Written by scripts/generate.py."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, TypedDict


class GetKeywords(TypedDict, total=False):
    base: str | None
    query: str | None
    semantic: bool
    outline: bool
    section: str | Sequence[str]
    max_tokens: int | None
    offset: int
    all: bool
    max_pages: int | None
    brief: bool
    links: Literal["absolute", "short", "none"] | None
    output: str | Path | None
    raw: bool
    inline_content: Literal["auto", "always", "never"]
    content_format: Literal["markdown", "html", "text", "json"]
    full_page: bool
    front_matter: bool
    selector: str | None
    exclude_selector: str | None
    wait_for_selector: str | None
    pages: str | None
    ocr: Literal["auto", "never"]
    ocr_language: str
    markdown_converter: str | None
    backend_option: str | Sequence[str]
    max_chars: int | None
    timeout: int
    session: str | Sequence[str]
    header: str | Sequence[str]
    render: Literal["auto", "always", "never"]
    capture_screenshot: bool
    fresh: bool
    cache_policy: Literal["auto", "refresh", "off"] | None
    cache_ttl: int | None
    capture_trace: bool


class MapKeywords(TypedDict, total=False):
    artifact: str | None
    any_origin: bool
    any_path: bool
    allow_domain: str | Sequence[str]
    include: str | Sequence[str]
    exclude: str | Sequence[str]
    content_type: str | Sequence[str]
    sitemap: bool
    max_links: int
    output: Literal["markdown", "json"]
    brief: bool
    links: Literal["absolute", "short", "none"] | None
    content_format: Literal["markdown", "html", "text", "json"]
    full_page: bool
    front_matter: bool
    selector: str | None
    exclude_selector: str | None
    wait_for_selector: str | None
    pages: str | None
    ocr: Literal["auto", "never"]
    ocr_language: str
    markdown_converter: str | None
    backend_option: str | Sequence[str]
    max_chars: int | None
    timeout: int
    session: str | Sequence[str]
    header: str | Sequence[str]
    render: Literal["auto", "always", "never"]
    capture_screenshot: bool
    fresh: bool
    cache_policy: Literal["auto", "refresh", "off"] | None
    cache_ttl: int | None


class BatchKeywords(TypedDict, total=False):
    file: str | Path | None
    fail_fast: bool
    base: str | None
    output_dir: str | Path | None
    concurrency: int | None
    large: bool
    delay: float | None
    resume: str | Path | None
    retry_failed: bool
    since: str | Path | None
    mirror: str | Path | None
    redis: str | None
    job: str | None
    brief: bool
    links: Literal["absolute", "short", "none"] | None
    content_format: Literal["markdown", "html", "text", "json"]
    full_page: bool
    front_matter: bool
    selector: str | None
    exclude_selector: str | None
    wait_for_selector: str | None
    pages: str | None
    ocr: Literal["auto", "never"]
    ocr_language: str
    markdown_converter: str | None
    backend_option: str | Sequence[str]
    max_chars: int | None
    timeout: int
    session: str | Sequence[str]
    header: str | Sequence[str]
    render: Literal["auto", "always", "never"]
    capture_screenshot: bool
    fresh: bool
    cache_policy: Literal["auto", "refresh", "off"] | None
    cache_ttl: int | None


class CrawlKeywords(TypedDict, total=False):
    max_depth: int | None
    query: str | None
    max_tokens: int | None
    semantic: bool
    allow_private_content: bool
    any_origin: bool
    any_path: bool
    allow_domain: str | Sequence[str]
    include: str | Sequence[str]
    exclude: str | Sequence[str]
    content_type: str | Sequence[str]
    sitemap: bool
    ignore_robots: bool
    documents: bool
    follow_actions: bool
    output_dir: str | Path | None
    concurrency: int | None
    large: bool
    delay: float | None
    resume: str | Path | None
    retry_failed: bool
    since: str | Path | None
    mirror: str | Path | None
    redis: str | None
    job: str | None
    brief: bool
    links: Literal["absolute", "short", "none"] | None
    content_format: Literal["markdown", "html", "text", "json"]
    full_page: bool
    front_matter: bool
    selector: str | None
    exclude_selector: str | None
    wait_for_selector: str | None
    pages: str | None
    ocr: Literal["auto", "never"]
    ocr_language: str
    markdown_converter: str | None
    backend_option: str | Sequence[str]
    max_chars: int | None
    timeout: int
    session: str | Sequence[str]
    header: str | Sequence[str]
    render: Literal["auto", "always", "never"]
    capture_screenshot: bool
    fresh: bool
    cache_policy: Literal["auto", "refresh", "off"] | None
    cache_ttl: int | None
