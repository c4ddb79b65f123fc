"""Writes the words that tesseract found as HTML."""

import re
from dataclasses import dataclass
from html import escape
from itertools import groupby, pairwise
from statistics import fmean
from typing import NamedTuple

# Out of 100. In a photograph, tesseract takes leaves and bricks for letters, but is not sure of them.
MIN_CONFIDENCE = 40
DOUBTFUL, SURE = 65, 75
MIN_WORDS_TO_TURN = 150  # With as many, tesseract finds the right way up by itself.
FULL_LINE = 0.85
# In heights of the line:
CELL_GAP = 2
MAX_CELL_WIDTH = 14
MIN_PROSE_WIDTH = 20

_UNSPACED = "\u3000-\u30ff\u3400-\u9fff\uff00-\uffef"
_FALSE_SPACE = re.compile(f"(?<=[{_UNSPACED}]) (?=[{_UNSPACED}])")
_LIST_MARK = re.compile(r"[*•«+-]|\d{1,2}[.)]")


class _SeenWord(NamedTuple):
    place: tuple[str, ...]
    """The numbers of its block, paragraph and line."""
    left: int
    top: int
    width: int
    height: int
    confidence: float
    text: str

    @property
    def right(self) -> int:
        return self.left + self.width


@dataclass
class _SeenLine:
    words: list[_SeenWord]

    @property
    def height(self) -> int:
        return max(word.height for word in self.words)

    @property
    def cells(self) -> list[list[_SeenWord]]:
        cells, gap = [[self.words[0]]], CELL_GAP * self.height
        for before, word in pairwise(self.words):
            if word.left - before.right > gap:
                cells.append([])
            cells[-1].append(word)
        return cells

    @property
    def is_row(self) -> bool:
        return all(_width(cell) < MAX_CELL_WIDTH * self.height for cell in self.cells)

    def leads_to(self, word: _SeenWord) -> bool:
        last = self.words[-1]
        return last.right < word.left and last.top < word.top + word.height / 2 < last.top + last.height


def to_html(table: str) -> str:
    """Empty if the picture has no text."""
    words = _words(table)
    if _confidence(words) < MIN_CONFIDENCE:
        return ""
    paragraphs = groupby(_lines(words), lambda line: line.words[0].place[:2])
    return "\n".join(_paragraph(list(lines)) for _, lines in paragraphs)


def may_be_turned(table: str) -> bool:
    words = _words(table)
    return len(words) < MIN_WORDS_TO_TURN and _confidence(words) < DOUBTFUL


def sure_letters(table: str) -> int:
    return sum(len(word.text) for word in _words(table) if word.confidence >= SURE)


def _words(table: str) -> list[_SeenWord]:
    rows = (line.split("\t") for line in table.splitlines()[1:])
    return [_word(row) for row in rows if len(row) == 12 and row[11].strip()]


def _confidence(words: list[_SeenWord]) -> float:
    return fmean((word.confidence for word in words), [len(word.text) for word in words]) if words else 0


def _word(row: list[str]) -> _SeenWord:
    left, top, width, height = map(int, row[6:10])
    return _SeenWord(tuple(row[2:5]), left, top, width, height, float(row[10]), row[11])


def _lines(words: list[_SeenWord]) -> list[_SeenLine]:
    """tesseract reads a table's columns one after another. Their cells go back to their rows."""
    lines: list[_SeenLine] = []
    rows: list[_SeenLine] = []
    for _, in_block in groupby(words, lambda word: word.place[0]):
        block = [_SeenLine(list(group)) for _, group in groupby(in_block, lambda word: word.place)]
        is_column = all(line.is_row for line in block)
        for line in block:
            if is_column and (row := next((row for row in rows if row.leads_to(line.words[0])), None)):
                row.words += line.words
            else:
                lines.append(line)
                rows += [line] if line.is_row else []
    return lines


def _paragraph(lines: list[_SeenLine]) -> str:
    """Lines of prose are joined. Short lines, items and the rows of a table stay apart."""
    widest = max(_width(line.words) for line in lines)
    parts = [_text(lines[0])]
    for before, line in pairwise(lines):
        is_full = _width(before.words) > max(FULL_LINE * widest, MIN_PROSE_WIDTH * before.height)
        wraps = is_full and len(before.cells) == 1 and not _LIST_MARK.fullmatch(line.words[0].text)
        parts += [" " if wraps else "<br>", _text(line)]
    return f"<p>{_FALSE_SPACE.sub('', ''.join(parts))}</p>"


def _text(line: _SeenLine) -> str:
    return escape(" | ".join(" ".join(word.text for word in cell) for cell in line.cells))


def _width(words: list[_SeenWord]) -> int:
    return words[-1].right - words[0].left
