"""Writes the words that tesseract found as HTML."""

import re
from html import escape
from itertools import groupby, pairwise
from statistics import fmean
from typing import NamedTuple

# Out of 100. In a photograph, tesseract takes leaves and bricks for letters, but is not sure of them.
MIN_CONFIDENCE = 40
FULL_LINE = 0.85

_UNSPACED = "\u3000-\u30ff\u3400-\u9fff\uff00-\uffef"
_FALSE_SPACE = re.compile(f"(?<=[{_UNSPACED}]) (?=[{_UNSPACED}])")


class _Word(NamedTuple):
    paragraph: tuple[str, str]
    line: str
    left: int
    right: int
    height: int
    confidence: float
    text: str


def to_html(table: str) -> str:
    """Empty if the picture has no text."""
    rows = (line.split("\t") for line in table.splitlines()[1:])
    words = [
        _Word(
            (row[2], row[3]),
            row[4],
            int(row[6]),
            int(row[6]) + int(row[8]),
            int(row[9]),
            float(row[10]),
            row[11],
        )
        for row in rows
        if len(row) == 12 and row[11].strip()
    ]
    if not words or fmean((w.confidence for w in words), [len(w.text) for w in words]) < MIN_CONFIDENCE:
        return ""
    return "\n".join(_paragraph(list(group)) for _, group in groupby(words, lambda word: word.paragraph))


def _paragraph(words: list[_Word]) -> str:
    """Lines of prose are joined. Short lines and the rows of a table stay apart."""
    width = max(word.right for word in words) - min(word.left for word in words)
    parts = []
    for _, group in groupby(words, lambda word: word.line):
        line = list(group)
        height = max(word.height for word in line)
        has_columns = any(after.left - before.right > 2 * height for before, after in pairwise(line))
        wraps = line[-1].right - line[0].left > FULL_LINE * width and width > 25 * height and not has_columns
        parts += [escape(" ".join(word.text for word in line)), " " if wraps else "<br>"]
    return f"<p>{_FALSE_SPACE.sub('', ''.join(parts[:-1]))}</p>"
