"""What a page says about itself, in meta tags and JSON-LD."""

import json
import re
from collections.abc import Iterator
from typing import Any

from aget.envelope import to_json
from aget.extraction.links import Resolver
from aget.extraction.tree import Element, line_of

# A reply carries the metadata whole, so a page must not be able to fill it.
MAX_VALUE_CHARS = 500
MAX_SOCIAL_KEYS = 24

_NAMES = ("description", "keywords", "author")
_PREFIXES = ("og:", "twitter:", "article:")
_PUBLISHED = (
    "article:published_time datepublished og:published_time dcterms.issued dc.date.issued dcterms.created "
    "citation_publication_date citation_date dc.date date pubdate publish-date"
).split()
_MODIFIED = "article:modified_time datemodified og:updated_time dcterms.modified last-modified".split()
_ISO_DATE = re.compile(
    r"(\d{4})[-/](\d\d)[-/](\d\d)(?:[T ](\d\d:\d\d(?::\d\d)?)(?:\.\d+)? ?(Z|[-+]\d\d:?\d\d)?)?"
)


def read_metadata(root: Element, resolve: Resolver) -> dict[str, str | None]:
    tags: dict[str, str] = {}
    for meta in root.iter("meta", "time"):
        value = meta.get("content") or meta.get("datetime")
        for attribute in ("property", "name", "itemprop", "http-equiv"):
            if (name := meta.get(attribute)) and (text := _text(value)):
                tags.setdefault(name.strip().lower(), text)
    things = list(_linked_data(root))
    titles = (title for title in root.iter("title") if next(title.iterancestors("svg"), None) is None)
    links = (link for link in root.iter("link") if "canonical" in link.get("rel", "").lower().split())
    canonical = next((link.get("href") for link in links), None) or tags.get("og:url")
    canonical = canonical and resolve(canonical)
    language = root.get("lang") or root.get("xml:lang") or tags.get("content-language")
    social = [name for name in tags if name.startswith(_PREFIXES) and len(name) < 50][:MAX_SOCIAL_KEYS]
    return {
        "title": _text(next(map(line_of, titles), None)) or tags.get("og:title"),
        **{name: tags.get(name) or next(_values(things, name), None) for name in _NAMES},
        "canonical_url": _text(canonical) if canonical and canonical.startswith("http") else None,
        "language": _text(language) or next(_values(things, "inLanguage"), None),
        "published": _first_date([*_values(things, "datePublished"), *map(tags.get, _PUBLISHED)]),
        "modified": _first_date([*_values(things, "dateModified"), *map(tags.get, _MODIFIED)]),
        **{name: tags[name] for name in social},
    }


def front_matter(url: str, metadata: dict[str, str | None]) -> str:
    """YAML, whose double-quoted strings are JSON's."""
    fields = {"title": metadata["title"], "url": url} | {k: metadata[k] for k in ("published", "modified")}
    return "\n".join(["---", *(f"{key}: {to_json(value)}" for key, value in fields.items() if value), "---"])


def _text(value: Any) -> str | None:
    return " ".join(value.split())[:MAX_VALUE_CHARS] or None if isinstance(value, str) else None


def _linked_data(root: Element) -> Iterator[dict[str, Any]]:
    """The top-level things of the JSON-LD, but not the site or its publisher."""
    for script in root.iter("script"):
        if "ld+json" in script.get("type", "").lower():
            try:
                parsed = json.loads(script.text or "", strict=False)
            except (ValueError, RecursionError):
                continue
            for top in _each(parsed):
                for thing in [top, *_each(top.get("@graph")), *_each(top.get("mainEntity"))]:
                    if thing.get("@type") not in ("WebSite", "Organization", "Person", "ImageObject"):
                        yield thing


def _each(value: Any) -> list[dict[str, Any]]:
    return [thing for thing in (value if isinstance(value, list) else [value]) if isinstance(thing, dict)]


def _values(things: list[dict[str, Any]], key: str) -> Iterator[str]:
    for value in (thing[key] for thing in things if key in thing):
        parts = value if isinstance(value, list) else [value]
        names = (_text(part.get("name") if isinstance(part, dict) else part) for part in parts)
        if text := _text(", ".join(filter(None, names))):
            yield text


def _first_date(candidates: list[str | None]) -> str | None:
    """As ISO 8601. A date whose order of day and month is unknown is passed over."""
    for text in filter(None, candidates):
        if match := _ISO_DATE.match(text):
            return "-".join(match.group(1, 2, 3)) + (f"T{match[4]}{match[5] or ''}" if match[4] else "")
        from email.utils import parsedate_to_datetime  # Slow to import, and seldom needed.

        try:
            return parsedate_to_datetime(text).isoformat()
        except (ValueError, OverflowError):
            continue
    return None
