"""What a page claims to be: its title, and its type by schema.org and Open Graph."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from aget.extraction.main_content.blocks import PageBoxes
from aget.extraction.tree import Element

_JSON_TYPE = re.compile(r'"@type"\s*:\s*(?:\[\s*)?"(\w+)')
_MICRODATA_TYPE = re.compile(r"schema\.org/(\w+)")
_TYPE_GROUPS = (
    ("Article", "NewsArticle", "BlogPosting"),
    ("Product", "ProductGroup"),
    ("ItemList", "CollectionPage"),
    ("DiscussionForumPosting", "QAPage"),
)
_OPEN_GRAPH_TYPES = ("article", "product", "website")


class Claims(NamedTuple):
    title: str | None = None
    types: frozenset[str] = frozenset()
    open_graph_type: str = ""
    is_dated: bool = False

    def flags(self, page: PageBoxes) -> dict[str, bool]:
        types = self.types.union(_MICRODATA_TYPE.findall("".join([box.names for box in page.boxes])))
        return {
            **{f"declares_{group[0]}": not types.isdisjoint(group) for group in _TYPE_GROUPS},
            **{f"open_graph_{name}": name in self.open_graph_type for name in _OPEN_GRAPH_TYPES},
            "is_dated": self.is_dated,
        }


def read_claims(root: Element, metadata: Mapping[str, str | None]) -> Claims:
    """Needs the page's scripts, so it comes before the clean-up."""
    data = (script.text or "" for script in root.iter("script") if "ld+json" in script.get("type", ""))
    return Claims(
        metadata["title"],
        frozenset(_JSON_TYPE.findall("".join(data))),
        (metadata.get("og:type") or "").lower(),
        bool(metadata["published"]),
    )
