"""File names for URLs: readable, and safe on every common file system."""

import hashlib
import re
import unicodedata
from urllib.parse import unquote, urlsplit

from aget import urls

MAX_SEGMENT_BYTES = 100
MAX_SEGMENTS = 20

_UNSAFE = re.compile(r"[^\w.,+=@~-]+")
_RESERVED = re.compile(r"(?:con|prn|aux|nul|com\d|lpt\d)(?=\.|$)", re.IGNORECASE)
_PAGE_EXTENSION = re.compile(r"\.(?:html?|xhtml|md)$", re.IGNORECASE)
_INDEX_OR_EXTENSION = re.compile(r"(?:/index)?\.html?$", re.IGNORECASE)


def name_for(url: str) -> str:
    """A path that ends in `.md`. No folder's name does, so that a page and a folder never clash."""
    if not urls.is_http(url):
        return f"local/{_safe(url.rpartition('/')[2] if urls.is_file(url) else 'raw')}.md"
    parts = urlsplit(url)
    path, fragment = parts.path or "/", parts.fragment
    if urls.route(url):  # Its steps become folders, as those of a path do.
        steps, _, fragment = fragment.lstrip("!/").partition("?")
        path = f"{_INDEX_OR_EXTENSION.sub('', path).rstrip('/')}/{steps}" if steps else path
    *folders, last = (unquote(segment) for segment in path.split("/")[1:])
    stem = _PAGE_EXTENSION.sub("", last) or "index"
    stem += "".join(f"_{unquote(part)}" for part in (parts.query, fragment) if part)
    safe = [re.sub(r"(?i)\.md$", "_md", _safe(name)) for name in [parts.netloc, *folders[:MAX_SEGMENTS]]]
    return "/".join([*safe, _safe(stem)]) + ".md"


def distinct(name: str, url: str, attempt: int) -> str:
    """Another name for a URL whose own is taken."""
    mark = hashlib.sha256(f"{attempt} {url}".encode(errors="replace")).hexdigest()[:8]
    return f"{name.removesuffix('.md')}-{mark}.md"


def _safe(segment: str) -> str:
    name = _UNSAFE.sub("_", unicodedata.normalize("NFC", segment)).lstrip(".-")
    name = name.encode()[:MAX_SEGMENT_BYTES].decode(errors="ignore").rstrip(".") or "_"
    return f"_{name}" if _RESERVED.match(name) else name
