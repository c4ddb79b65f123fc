"""Tells a word's own hyphen from one that only breaks it at a line's end."""

import re
from collections.abc import Iterable
from functools import cached_property

from aget.documents.pdf.text import TextLine

HYPHENS = "-\u2010\u00ad"
MIN_WORD_LENGTH = 3  # Shorter words are common as syllables too.

_TERM = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_BREAK = re.compile(r"-\n\S*")


class Spellings:
    """The words of a document, which are the evidence. They are gathered when first needed."""

    def __init__(self, lines: Iterable[TextLine]) -> None:
        self._lines = lines

    @cached_property
    def _terms(self) -> set[str]:
        text = "\n".join([line.text for line in self._lines]).lower()
        text = text.replace("\u2010", "-").replace("\u00ad", "-")
        # The halves of a broken word are no evidence.
        whole = [word for word in set(_BREAK.sub("- ", text).split()) if word[-1] != "-"]
        return set(_TERM.findall(" ".join(whole)))

    @cached_property
    def _parts(self) -> set[str]:
        return {part for term in self._terms if "-" in term for part in term.split("-")}

    def is_break(self, before: str, after: str) -> bool:
        """Whether the hyphen that ends `before` is there only because the line ends."""
        heads, tails = _TERM.findall(before.lower()), _TERM.match(after.lower())
        if not heads or not tails or not before[-2].isalpha() or "/" in before:
            return False
        head, tail = heads[-1].rpartition("-")[2], tails[0].partition("-")[0]
        if head + tail in self._terms or head + tail in self._parts:
            return True
        if f"{head}-{tail}" in self._terms or not after[0].islower():
            return False
        words = [half for half in (head, tail) if half in self._terms or half in self._parts]
        if "-" in heads[-1] + tails[0]:  # A compound is seldom broken except at its own hyphens.
            return not words
        return sum(len(word) >= MIN_WORD_LENGTH for word in words) < 2
