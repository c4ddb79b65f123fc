"""Finds the lines that strike words out."""

from bisect import bisect_left
from collections import defaultdict

from aget.documents.pdf.drawing import Area, Rule
from aget.documents.pdf.text import Word

MAX_LINES = 2000  # More than this is a map or a plot.
# In ems. An underline lies below the first height, and the bar of a fraction above the second.
MIN_HEIGHT, MAX_HEIGHT = 0.15, 0.5
MIN_LENGTH = 0.25
MAX_OVERHANG = 1
MIN_FILLED = 0.6


def strikes_of(words: list[Word], lines: list[Rule], marked: list[Area]) -> dict[int, list[Rule]]:
    """By the index of a word, the lines through it. `marked` are the areas of StrikeOut annotations."""
    strikes: dict[int, list[Rule]] = defaultdict(list)
    for area in marked[:MAX_LINES]:
        for index, word in enumerate(words):
            if (
                area.top < word.baseline - word.size / 3 < area.bottom
                and _overlap(word, area.left, area.right) > 0
            ):
                strikes[index].append(Rule(word.baseline, area.left, area.right))
    if not 0 < len(lines) <= MAX_LINES:
        return strikes
    rows: dict[tuple[float, float], list[int]] = defaultdict(list)
    for index, word in enumerate(words):
        rows[word.baseline, word.size].append(index)
    lines = sorted(lines)
    heights = [line.at for line in lines]
    crossed: dict[Rule, list[int]] = defaultdict(list)
    for (baseline, size), row in rows.items():
        first = bisect_left(heights, baseline - MAX_HEIGHT * size)
        for line in lines[first : bisect_left(heights, baseline - MIN_HEIGHT * size)]:
            crossed[line] += [i for i in row if _overlap(words[i], line.start, line.end) > MIN_LENGTH * size]
    for line, indices in crossed.items():
        if indices and _fits(line, [words[index] for index in indices]):
            for index in indices:
                strikes[index].append(line)
    return strikes


def _overlap(word: Word, start: float, end: float) -> float:
    return min(word.right, end) - max(word.left, start)


def _fits(line: Rule, words: list[Word]) -> bool:
    """A strike starts and ends with its words, where a line of a table or a chart runs on."""
    overhang = max(
        min(word.left for word in words) - line.start, line.end - max(word.right for word in words)
    )
    filled = sum(_overlap(word, line.start, line.end) + word.size / 2 for word in words)
    return overhang < MAX_OVERHANG * words[0].size and filled > MIN_FILLED * (line.end - line.start)
