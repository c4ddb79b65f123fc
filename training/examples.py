"""Reads labelled pages, prepared as they are at run time."""

import gzip
import json
import pickle
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

import numpy as np

from aget.html import tree
from aget.html.links import Resolver
from aget.html.main_content.blocks import Box, PageBoxes
from aget.html.main_content.claims import Claims
from aget.html.metadata.declared import read_metadata
from aget.html.model.page import PageModel
from aget.html.parts import PageParts
from aget.jobs.content import ContentOptions
from training.labels import covered_shares, mend_truncation, words_of

# Short blocks, such as headings, matter to a reader more than their word count says.
_WORDS_PER_BLOCK = 2
_MIN_PAGE_WORDS = 150
_MAX_BLOCKS = 1500
_MAX_PAGE_WEIGHT = 2


@dataclass
class Example:
    name: str
    host: str
    kind: str
    claims: Claims
    page: PageBoxes
    labels: list[float]
    """For each block, the share of it that is content."""
    truth: Counter[str]

    def weights(self) -> np.ndarray:
        """What a mistake on each block costs the page's F1."""
        words = np.array([len(words_of(block.text)) + _WORDS_PER_BLOCK for block in self.page.blocks])
        content = max(words @ self.labels, _MIN_PAGE_WORDS)
        costs = words / (0.9 * content + 0.1 * words.sum())
        # A true text that is cut short would else make its page count many times over.
        return costs * min(1, _MAX_PAGE_WEIGHT / costs.sum())

    def f1(self, kept: list[bool]) -> float:
        texts = (block.text for block, keep in zip(self.page.blocks, kept, strict=True) if keep)
        found = Counter(words_of(" ".join(texts)))
        return 2 * (found & self.truth).total() / (found.total() + self.truth.total() or 1)


class Reading(NamedTuple):
    claims: Claims
    page: PageBoxes


def read_page(root: tree.Element) -> Reading:
    parts = PageParts(PageModel(root), Resolver(""), ContentOptions())
    claims = parts.clean_up(read_metadata(root, Resolver(""), parts.data))
    return Reading(claims, PageBoxes(parts.page))


def cached(file: Path, examples: Iterable[Example]) -> list[Example]:
    """Reading pages takes longer than fitting, so their boxes are stored, without the trees."""
    if not file.exists():
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(pickle.dumps(list(map(_without_tree, examples))))
    return pickle.loads(file.read_bytes())


def _without_tree(example: Example) -> Example:
    for box in example.page.boxes:
        del box.element, box.pieces
    return example


def read_corpus(folder: Path) -> Iterator[Example]:
    """The `train` split only."""
    with gzip.open(folder / "truth.jsonl.gz", "rt", encoding="utf-8") as lines:
        rows = [row for row in map(json.loads, lines) if row["split"] == "train"]
    for row in rows:
        markup = gzip.decompress((folder / "pages" / f"{row['id']}.html.gz").read_bytes())
        claims, page = read_page(tree.parse(markup.decode("utf-8-sig", errors="replace")))
        if page.blocks:
            truth = row["main_content"]
            labels = mend_truncation(page, covered_shares([block.text for block in page.blocks], truth))
            host = (urlsplit(row["url"]).hostname or "").removeprefix("www.")
            yield Example(row["id"], host, row["type"], claims, page, labels, Counter(words_of(truth)))


def labelled_by_template(path: Path, host: str, kind: str, content: str, clutter: str) -> Example | None:
    """`content` selects what the template puts the content in, and `clutter` what else it puts there."""
    markup = path.read_text(encoding="utf-8", errors="replace")
    root = tree.parse(markup)
    containers = tree.select(root, content)
    wanted = {inner for container in containers for inner in container.iter()}
    inside = (
        match for container in containers for match in (tree.select(container, clutter) if clutter else ())
    )
    unwanted = {inner for match in inside for inner in match.iter()}
    claims, page = read_page(root)
    # The clean-up makes new elements, which go with the box around them.

    def is_content(block: Box) -> bool:
        element = next((e for e in (block.element, *block.element.iterancestors()) if e in wanted), None)
        parts = [element] if element is not None else [part for part in block.element if part in wanted]
        return any(part not in unwanted for part in parts)

    labels = [float(is_content(block)) for block in page.blocks]
    if not any(labels) or len(labels) > _MAX_BLOCKS:
        return None
    truth = " ".join(block.text for block, label in zip(page.blocks, labels, strict=True) if label)
    return Example(path.name, host, kind, claims, page, labels, Counter(words_of(truth)))


def read_applications(folder: Path) -> Iterator[Example]:
    """Saved pages in `pages/APPLICATION/`. For each, `labels.json` lists the texts that are content."""
    for name, texts in json.loads((folder / "labels.json").read_bytes()).items():
        path = folder / "pages" / name
        claims, page = read_page(tree.parse(path.read_text(encoding="utf-8", errors="replace")))
        truth = " ".join(texts)
        labels = covered_shares([block.text for block in page.blocks], truth)
        yield Example(path.name, path.parent.name, "app", claims, page, labels, Counter(words_of(truth)))
