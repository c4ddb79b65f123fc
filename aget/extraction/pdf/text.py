"""Positioned text. Coordinates are in points, turned so that text runs rightwards and y grows downwards."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

# Distances are in ems. The first is just under the narrowest usual gutter.
PHRASE_GAP = 0.85
WORD_GAP = 0.15
BASELINE_SHIFT = 0.5
SUPERSCRIPT_RISE = 0.2

UNSPACED_SCRIPT = re.compile("[\u2e80-\u30ff\u3400-\u9fff\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff]")
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")


class Word(NamedTuple):
    text: str
    left: float
    right: float
    baseline: float
    size: float
    bold: bool
    monospaced: bool
    url: str | None
    after_space: bool


class Phrase(NamedTuple):
    """Words drawn one after another with no wide gap, so that they belong to one column or cell."""

    words: list[Word]
    left: float
    right: float
    baseline: float
    size: float
    drawn: int


@dataclass
class TextLine:
    phrases: list[Phrase]

    def __post_init__(self) -> None:
        self.phrases.sort(key=lambda phrase: phrase.left)
        longest = max(self.phrases, key=lambda phrase: phrase.right - phrase.left)
        self.baseline, self.size = longest.baseline, longest.size
        self.left = self.phrases[0].left
        self.right = max(phrase.right for phrase in self.phrases)

    @cached_property
    def words(self) -> list[Word]:
        words = [word for phrase in self.phrases for word in phrase.words]
        if 2 * sum(bool(_RIGHT_TO_LEFT.match(word.text)) for word in words) > len(words):
            return _right_to_left(words)
        return words

    @cached_property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)

    @cached_property
    def bold(self) -> bool:
        return all(word.bold for word in self.words)

    @cached_property
    def monospaced(self) -> bool:
        return all(word.monospaced for word in self.words)


def phrases_of(words: Iterable[Word]) -> list[Phrase]:
    runs: list[list[Word]] = []
    for word in words:
        if runs and _follows(runs[-1][-1], word):
            runs[-1].append(word)
        else:
            runs.append([word])
    phrases = []
    for drawn, run in enumerate(runs):
        main = sorted(run, key=lambda word: word.size)[len(run) // 2]
        right = max(word.right for word in run)
        phrases.append(Phrase(run, run[0].left, right, main.baseline, main.size, drawn))
    return phrases


def lines_of(phrases: Iterable[Phrase]) -> list[TextLine]:
    rows: list[list[Phrase]] = []
    baseline = size = 0.0
    for phrase in sorted(phrases, key=lambda phrase: phrase.baseline):
        if not rows or phrase.baseline - baseline > BASELINE_SHIFT * min(
            max(size, phrase.size), 2 * min(size, phrase.size)
        ):
            rows.append([])
            size = 0
        rows[-1].append(phrase)
        if phrase.size > size:  # A superscript does not set the baseline.
            baseline, size = phrase.baseline, phrase.size
    return [TextLine(row) for row in rows]


def body_size(phrases: Iterable[Phrase]) -> float:
    """The size of most text. Code counts only where there is nothing else, since it is often set smaller."""
    widths: Counter[tuple[bool, float]] = Counter()
    for phrase in phrases:
        widths[not phrase.words[0].monospaced, phrase.size] += int((phrase.right - phrase.left) / phrase.size)
    return max(widths, key=lambda key: (key[0], widths[key]), default=(True, 0.0))[1]


def _follows(before: Word, word: Word) -> bool:
    em = max(before.size, word.size)
    return (
        abs(word.baseline - before.baseline) < BASELINE_SHIFT * em
        and word.left >= before.left
        and -em < word.left - before.right < PHRASE_GAP * em
    )


def _right_to_left(words: list[Word]) -> list[Word]:
    runs: list[list[Word]] = [[]]
    for word in sorted(words, key=lambda word: word.left):
        if _RIGHT_TO_LEFT.search(word.text):
            runs += [[word], []]
        else:
            runs[-1].append(word)
    return [word for run in reversed(runs) for word in run]
