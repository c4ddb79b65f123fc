"""A page's title and meta tags."""

from aget.extraction.tree import Element, line_of

_NAMES = ("description", "keywords", "author")
_PREFIXES = ("og:", "twitter:", "article:")


def read_metadata(root: Element) -> dict[str, str | None]:
    titles = (title for title in root.iter("title") if next(title.iterancestors("svg"), None) is None)
    found: dict[str, str | None] = {
        "title": next(map(line_of, titles), None) or None,
        **dict.fromkeys(_NAMES),
    }
    for meta in root.iter("meta"):
        name = (meta.get("property") or meta.get("name") or "").strip().lower()
        value = " ".join(meta.get("content", "").split())
        if value and (name in _NAMES or name.startswith(_PREFIXES)) and not found.get(name):
            found[name] = value
    return found
