"""Which links belong to a map or a crawl."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Self

from aget import urls
from aget.envelope import Json
from aget.jobs.fetch import LinkRules
from aget.network.reach import Reach

_TYPES_BY_EXTENSION = {
    "": "text/html",
    "html": "text/html",
    "htm": "text/html",
    "pdf": "application/pdf",
    "json": "application/json",
    "txt": "text/plain",
    "md": "text/plain",
}
_TEXTLESS_EXTENSIONS = frozenset(
    "7z apk avi avif bmp bz2 deb dmg eot epub exe flac gif gz ico iso jar jpeg jpg m4a mkv mov mp3 mp4 msi "
    "ogg otf png rar rpm svg tar tgz tif tiff ttf wav webm webp whl woff woff2 xz zip zst".split()
)
_DOCUMENT_NAME = re.compile(r"\.(?:epub|bmp|gif|jpe?g|png|tiff?|webp|(?<!\.tar\.)gz)$", re.IGNORECASE)


@dataclass(frozen=True)
class Scope:
    rules: LinkRules
    start_url: str
    origin: str
    path_prefix: str
    reach: Reach = field(default_factory=Reach, compare=False)

    @classmethod
    def around(
        cls,
        rules: LinkRules,
        start_url: str,
        final_url: str,
        links: Iterable[str],
        reach: Reach | None = None,
    ) -> Self:
        """The scope set by the start page: where it ended up, and what it links to."""
        origin, path = urls.origin(final_url), urls.plain_escapes(urls.path(final_url))
        prefix = path[: path.rfind("/") + 1]
        if rules.folder and path.startswith(asked := urls.plain_escapes(rules.folder)):
            prefix = asked
        elif path != prefix and not _extension(path):
            from aget.crawling.actions import is_tool

            beneath = f"{path}/"
            inside = (
                link for link in links if _path(link).startswith(beneath) and urls.origin(link) == origin
            )
            if not all(is_tool(_path(link).removeprefix(beneath)) for link in inside):
                prefix = beneath
        return cls(rules, start_url, origin, prefix, reach or Reach())

    def same_origin(self, url: str) -> bool:
        if urls.is_http(url):
            return urls.origin(url) == self.origin
        return urls.is_file(url) and urls.is_file(self.start_url)

    def same_path(self, url: str) -> bool:
        return f"{_path(url)}/".startswith(self.path_prefix)

    def refusal(self, url: str) -> str | None:
        """Why a link is left out, or None when it belongs."""
        rules = self.rules
        if reason := self.redirect_refusal(url):
            return reason
        if rules.include and not any(matches(pattern, url) for pattern in rules.include):
            return "pattern"
        if rules.content_type and guess_type(url) not in [wanted.lower() for wanted in rules.content_type]:
            return "content_type"
        return None

    def redirect_refusal(self, url: str) -> str | None:
        """The part of `refusal` that holds on every hop: includes choose links, not where they lead."""
        rules = self.rules
        if not urls.is_http(url) and not self.same_origin(url):
            return "scheme"
        if not (rules.any_origin or self.same_origin(url) or self._in_allowed_domain(url)):
            return "origin"
        if self.reach.refuses(self.start_url, url):
            return "local_address"
        if not (rules.any_path or self.same_path(url)):
            return "path"
        if any(matches(pattern, url) for pattern in rules.exclude):
            return "pattern"
        return None

    def admits_host(self, url: str) -> bool:
        return urls.is_http(url) and self.redirect_refusal(url) not in ("scheme", "origin", "local_address")

    def to_json(self) -> Json:
        return {"origin": self.origin, "path_prefix": self.path_prefix}

    def _in_allowed_domain(self, url: str) -> bool:
        return any(urls.in_domain(urls.host(url), urls.domain(name)) for name in self.rules.allow_domain)


def matches(pattern: str, url: str) -> bool:
    """A substring, or with `*` a glob over the whole URL (over its path, if it starts with `/`)."""
    if "*" not in pattern:
        return pattern in url
    text = urls.path(url) if pattern.startswith("/") else url
    first, *middle, last = pattern.split("*")
    if not text.startswith(first):
        return False
    position = len(first)
    for part in middle:
        if (found := text.find(part, position)) < 0:
            return False
        position = found + len(part)
    return text.endswith(last, position)


def guess_type(url: str) -> str | None:
    return _TYPES_BY_EXTENSION.get(_extension(urls.path(url)))


def is_textless(url: str) -> bool:
    """Whether the URL names an image, archive or the like. A wiki's `File:Map.png` is a page."""
    name = urls.path(url).rpartition("/")[2]
    return _extension(name) in _TEXTLESS_EXTENSIONS and ":" not in name


def is_document(url: str) -> bool:
    """Whether aget can read a file that `is_textless`: a book, a picture of text or a gzipped document."""
    return bool(_DOCUMENT_NAME.search(urls.path(url)))


def _path(url: str) -> str:
    return urls.plain_escapes(urls.path(url))


def _extension(path: str) -> str:
    _, dot, extension = path.rpartition("/")[2].rpartition(".")
    # The "11" of "/docs/3.11" is part of a version.
    return extension.lower() if dot and not extension.isdigit() else ""
