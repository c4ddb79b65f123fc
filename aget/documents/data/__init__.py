"""JSON, notebooks, feeds and CSV. They are stored intact, and taken apart only when they are read."""

import re
from typing import TYPE_CHECKING

from aget import urls
from aget.extraction.media_types import is_prose, media_type_of

if TYPE_CHECKING:
    from aget.documents.data.base import Data

_FRONT_MATTER = re.compile(r"---\r?\n.*?\n---\r?\n\s*", re.DOTALL)
_ROW_TYPES = ("csv", "comma-separated-values", "tab-separated-values")
_ROW_SUFFIXES = (".csv", ".tsv", ".csv.gz", ".tsv.gz")


def front_matter_of(content: str) -> str:
    return front[0] if (front := _FRONT_MATTER.match(content)) else ""


def without_front_matter(content: str) -> str:
    return content.removeprefix(front_matter_of(content))


def recognise(content: str, content_type: str | None, url: str) -> "Data | None":
    """None for prose, and for data that does not parse, which is then read as the text that it is."""
    if is_prose(content_type):
        return None
    text = without_front_matter(content).lstrip("\ufeff\r\n")
    opening = text[:1000].lstrip()[:1]
    if opening == "<":
        from aget.documents.data.feeds import Feed

        return Feed.parse(text, url)
    if opening in ("{", "["):
        from aget.documents.data.json_values import JsonData
        from aget.documents.data.notebooks import Notebook

        if parsed := JsonData.parse(text):
            return Notebook.parse(parsed.value, url) or parsed
    from aget.documents.data.rows import Rows

    is_declared = media_type_of(content_type).endswith(_ROW_TYPES)
    return Rows.parse(text, is_declared or urls.path(url).lower().endswith(_ROW_SUFFIXES))
