"""Reads labelled pages, prepared as they are at run time."""

import gzip
import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np

from aget.extraction import tree
from aget.extraction.cleanup import prepare
from aget.extraction.links import Resolver
from aget.extraction.main_content.blocks import PageBoxes
from aget.extraction.main_content.claims import Claims, read_claims
from aget.extraction.metadata import read_metadata
from training.labels import covered_shares, words_of

# Short blocks, such as headings, matter to a reader more than their word count says.
_WORDS_PER_BLOCK = 2
_MIN_PAGE_WORDS = 150


@dataclass
class Example:
    name: str
    host: str
    kind: str
    claims: Claims
    page: PageBoxes
    labels: list[float]
    truth: Counter[str]

    def weights(self) -> np.ndarray:
        """What a mistake on each block costs the page's F1."""
        words = np.array([len(words_of(block.text)) + _WORDS_PER_BLOCK for block in self.page.blocks])
        content = max(words @ self.labels, _MIN_PAGE_WORDS)
        return words / (0.9 * content + 0.1 * words.sum())

    def f1(self, kept: list[bool]) -> float:
        texts = (block.text for block, keep in zip(self.page.blocks, kept, strict=True) if keep)
        found = Counter(words_of(" ".join(texts)))
        return 2 * (found & self.truth).total() / (found.total() + self.truth.total() or 1)


def read_page(markup: str) -> tuple[Claims, PageBoxes]:
    root = tree.parse(markup)
    claims = read_claims(root, read_metadata(root, Resolver("")))
    prepare(root)
    return claims, PageBoxes(tree.body_of(root))


def read_corpus(folder: Path) -> Iterator[Example]:
    """The `train` split only."""
    with gzip.open(folder / "truth.jsonl.gz", "rt", encoding="utf-8") as lines:
        rows = [row for row in map(json.loads, lines) if row["split"] == "train"]
    for row in rows:
        markup = gzip.decompress((folder / "pages" / f"{row['id']}.html.gz").read_bytes())
        claims, page = read_page(markup.decode("utf-8-sig", errors="replace"))
        if page.blocks:
            truth = row["main_content"]
            labels = covered_shares([block.text for block in page.blocks], truth)
            host = (urlsplit(row["url"]).hostname or "").removeprefix("www.")
            yield Example(row["id"], host, row["type"], claims, page, labels, Counter(words_of(truth)))
