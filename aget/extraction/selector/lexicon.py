"""Learned weights of single words: those of the text, and those of tags, classes, ids and roles."""

import re
from dataclasses import dataclass
from itertools import repeat
from math import sqrt

from aget.extraction.selector.blocks import Box, Page

# The opening of a block says enough about it, and bounds the cost.
_TEXT_READ = 160
_NAMES_READ = 120
_NAME_WORD = re.compile(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}")
_WORD_BYTES = bytes(
    ord("0") if chr(byte).isdigit() and byte < 0x80 else byte if chr(byte).isalpha() or byte >= 0x80 else 0x20
    for byte in range(256)
)


def text_words(text: str) -> list[bytes]:
    """Lower-case words, with every digit as 0."""
    return text[:_TEXT_READ].lower().encode().translate(_WORD_BYTES).split()


def name_words(names: str) -> set[str]:
    return set(map(str.lower, _NAME_WORD.findall(names[:_NAMES_READ])))


def wraps_page(box: Box, page: Page) -> bool:
    """The names of such a box describe the page ("has-sidebar"), not a part of it."""
    return box.last - box.first > 0.9 * len(page.blocks)


@dataclass(frozen=True)
class Lexicon:
    """Log-odds that a word adds for content."""

    text: dict[bytes, float]
    names: dict[str, float]
    """Tags are written `<nav>`."""

    def score_text(self, words: list[bytes]) -> float:
        return sum(map(self.text.get, words, repeat(0.0))) / sqrt(len(words) or 1)

    def score_names(self, names: str) -> float:
        words = name_words(names)
        return sum(map(self.names.get, words, repeat(0.0))) / sqrt(len(words) or 1)

    def score_tag(self, tag: str) -> float:
        return self.names.get(f"<{tag}>", 0.0)
