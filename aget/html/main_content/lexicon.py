"""Learned weights of single words: those of the text, and those of tags, classes, ids and roles."""

import re
from collections.abc import Collection
from functools import lru_cache
from itertools import repeat
from math import sqrt
from typing import AnyStr, NamedTuple

from aget.html.main_content.blocks import Box, PageBoxes

# The opening of a block says enough about it, and bounds the cost.
_TEXT_READ = 160
_NAMES_READ = 120
_NAME_WORD = re.compile(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}")
# These are often run together with another word, as in "navheader".
_STEM = re.compile("nav|menu|foot(?!n)|side|crumb|comment|content|related|share")
_WORD_BYTES = bytes(
    ord("0")
    if chr(byte).isdigit() and byte < 0x80
    else byte
    if chr(byte).isalpha() or byte in b"$%@" or byte >= 0x80
    else 0x20
    for byte in range(256)
)


def text_words(text: str) -> list[bytes]:
    """Lower-case words, with every digit as 0."""
    return text[:_TEXT_READ].lower().encode().translate(_WORD_BYTES).split()


def name_words(names: str) -> frozenset[str]:
    return _name_words(names[:_NAMES_READ])


@lru_cache(maxsize=4096)  # The pages of one site share their class names.
def _name_words(names: str) -> frozenset[str]:
    words = " ".join(_NAME_WORD.findall(names)).lower()
    return frozenset((*words.split(), *_STEM.findall(words)))


def wraps_page(box: Box, page: PageBoxes) -> bool:
    """The names of such a box describe the page ("has-sidebar"), not a part of it."""
    return box.last - box.first > 0.9 * len(page.blocks)


class Lexicon(NamedTuple):
    """Log-odds that a word adds for content."""

    text: dict[bytes, float]
    names: dict[str, float]
    """Tags are written `<nav>`."""

    def score_text(self, text: str) -> float:
        return _score(self.text, text_words(text))

    def score_markup(self, tag: str, classes: str, names: str) -> float:
        score = self.names.get(f"<{tag}>", 0.0)
        if classes:
            score += _score(self.names, name_words(classes))
        if names:
            score += _score(self.names, name_words(names))
        return score


def _score(weights: dict[AnyStr, float], words: Collection[AnyStr]) -> float:
    return sum(map(weights.get, words, repeat(0.0))) / sqrt(len(words) or 1)
