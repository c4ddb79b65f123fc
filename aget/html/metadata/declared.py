"""What a page says about itself, in meta tags and JSON-LD."""

from collections.abc import Iterator, Mapping
from typing import Any

from aget import urls
from aget.html.links import Resolver
from aget.html.metadata import dates
from aget.html.metadata.linked_data import LinkedData
from aget.html.tree import Element, line_of

# A reply carries the metadata whole, so a page must not be able to fill it.
MAX_VALUE_CHARS = 500
MAX_SOCIAL_KEYS = 24

_NAMES = ("description", "keywords")
_PREFIXES = ("og:", "twitter:", "article:")
_PUBLISHED = (
    "article:published_time datepublished og:published_time dcterms.issued dc.date.issued dcterms.created "
    "citation_publication_date citation_date dc.date date pubdate publish-date "
    "parsely-pub-date sailthru.date article:published publishdate publish_date publication_date "
    "published published_at published-date published_time"
).split()
_MODIFIED = "article:modified_time datemodified og:updated_time dcterms.modified last-modified".split()
_AUTHORS = "author article:author parsely-author sailthru.author dc.creator citation_author byl".split()


def read_metadata(root: Element, resolve: Resolver, data: LinkedData) -> dict[str, str | None]:
    tags: dict[str, str] = {}
    elements = list(root.iter("meta", "time", "title", "link"))
    for meta in elements:
        if meta.tag in ("meta", "time") and (text := _text(meta.get("content") or meta.get("datetime"))):
            for name in filter(None, map(meta.get, ("property", "name", "itemprop", "http-equiv"))):
                tags.setdefault(name.strip().lower(), text)
    titles = (e for e in elements if e.tag == "title" and next(e.iterancestors("svg"), None) is None)
    links = (e for e in elements if e.tag == "link" and "canonical" in e.get("rel", "").lower().split())
    canonical = next((link.get("href") for link in links), None) or tags.get("og:url")
    canonical = canonical and resolve(canonical)
    language = root.get("lang") or root.get("xml:lang") or tags.get("content-language")
    social = [name for name in tags if name.startswith(_PREFIXES) and len(name) < 50][:MAX_SOCIAL_KEYS]
    metadata = {
        "title": _text(next(map(line_of, titles), None)) or tags.get("og:title"),
        **{name: tags.get(name) or next(_values(data, name), None) for name in _NAMES},
        "author": None,
        "canonical_url": _text(canonical) if canonical and canonical.startswith("http") else None,
        "language": _text(language) or next(_values(data, "inLanguage"), None),
        "published": _first_date([*_values(data, "datePublished"), *map(tags.get, _PUBLISHED)]),
        "modified": _first_date([*_values(data, "dateModified"), *map(tags.get, _MODIFIED)]),
        "next_url": None,
        **{name: tags[name] for name in social},
    }
    return metadata | {"author": _author(data, tags, metadata)}


def _text(value: Any) -> str | None:
    return " ".join(value.split())[:MAX_VALUE_CHARS] or None if isinstance(value, str) else None


def _values(data: LinkedData, key: str) -> Iterator[str]:
    return filter(None, (_text(", ".join(names)) for names in data.names(key)))


def names_the_site(name: str, metadata: Mapping[str, str | None]) -> bool:
    own = _letters(name)
    host = urls.host(metadata.get("canonical_url") or "").removeprefix("www.").rpartition(".")[0]
    sites = filter(None, map(_letters, (metadata.get("og:site_name") or "", host)))
    return any(site == own or (len(site) > 2 and own.startswith(site)) for site in sites)


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.lower()))


def _author(data: LinkedData, tags: dict[str, str], metadata: Mapping[str, str | None]) -> str | None:
    """A person before the site itself. Meta tags often name the publisher, so JSON-LD comes first."""
    labelled = [tags.get(f"twitter:data{n}") for n in (1, 2) if tags.get(f"twitter:label{n}") == "Written by"]
    given = filter(None, [*_values(data, "author"), *map(tags.get, _AUTHORS), *labelled])
    names = [
        name.removeprefix("By ")
        for name in given
        if name[0].isalnum() and not name.isdecimal() and "//" not in name
    ]
    return next((name for name in names if not names_the_site(name, metadata)), next(iter(names), None))


def _first_date(candidates: list[str | None]) -> str | None:
    return next(filter(None, map(dates.declared, filter(None, candidates))), None)
