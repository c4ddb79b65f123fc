"""Drops running headers, running footers and page numbers."""

import re
from collections import Counter
from collections.abc import Iterator

from aget.documents.pdf.text import Phrase, TextLine, lines_of

MIN_REPEATS = 3
MAX_MARGIN_LINES = 2
MIN_GAP_TO_BODY = 1.7  # ems, between baselines
MAX_ROW_STEP = 3  # ems
MIN_TABLE_COLUMNS = 3
MAX_RELATIVE_SIZE = 1.15
POSITION_STEP = 4  # points

_NUMBER = re.compile(r"\b(?:\d{1,5}|(?=[ivx])x{0,3}(?:ix|iv|v?i{0,3}))\b(?<=\w)")
_ROMAN_UNITS = ["", *"i ii iii iv v vi vii viii ix".split()]
_ROMAN = {"x" * (value // 10) + _ROMAN_UNITS[value % 10]: value for value in range(40)}
_ONLY_A_NUMBER = re.compile(r"\W*(?:page\W*)?#(?:\W*(?:of\W*)?\d+)?\W*", re.I)

# A height on the page, a text with # for its page number, and that number's distance from the page's index.
_Pattern = tuple[int, str, int | None]


def without_margins(pages: list[list[Phrase]], body_size: float) -> list[list[Phrase]]:
    candidates = [
        (index, line, set(_patterns(line, index)))
        for index, phrases in enumerate(pages)
        for line in _outer_lines(lines_of(phrases))
        if line.size <= MAX_RELATIVE_SIZE * body_size or line.text.isdigit()
    ]
    counts = Counter(pattern for _, _, patterns in candidates for pattern in patterns)
    numbered = Counter((height, offset) for height, _, offset in counts.elements() if offset is not None)

    def repeats(pattern: _Pattern) -> bool:
        height, text, offset = pattern
        if offset is None:
            return counts[pattern] >= max(MIN_REPEATS, len(pages) // 3)
        if _ONLY_A_NUMBER.fullmatch(text):
            return counts[pattern] > 1
        # A chapter's header is on few pages, but shares its place and numbering with the other chapters'.
        return counts[pattern] > 1 and numbered[height, offset] >= MIN_REPEATS

    dropped = {
        (index, phrase.drawn)
        for index, line, patterns in candidates
        if any(map(repeats, patterns))
        for phrase in line.phrases
    }
    return [
        [phrase for phrase in phrases if (index, phrase.drawn) not in dropped] or phrases
        for index, phrases in enumerate(pages)
    ]


def _outer_lines(lines: list[TextLine]) -> list[TextLine]:
    """The first and last lines, where they stand apart from the rest."""
    outer: dict[int, TextLine] = {}
    for inwards in (lines, lines[::-1]):
        for count in range(1, min(MAX_MARGIN_LINES + 1, len(lines))):
            line, inner = inwards[count - 1], inwards[count]
            if _heads(line, inner):
                break
            if abs(line.baseline - inner.baseline) > MIN_GAP_TO_BODY * line.size:
                outer |= {id(line): line for line in inwards[:count]}
                break
    return list(outer.values())


def _heads(line: TextLine, below: TextLine) -> bool:
    """Whether the line is the header that a long table repeats on each page."""
    return (
        0 < below.baseline - line.baseline < MAX_ROW_STEP * line.size
        and len(line.phrases) >= len(below.phrases) >= MIN_TABLE_COLUMNS
    )


def _patterns(line: TextLine, index: int) -> Iterator[_Pattern]:
    height, text = round(line.baseline / POSITION_STEP), line.text
    yield height, text, None
    numbers = list(_NUMBER.finditer(text))
    for number in numbers[:1] + numbers[-2:]:
        value = _ROMAN[number[0]] if number[0] in _ROMAN else int(number[0])
        yield height, f"{text[: number.start()]}#{text[number.end() :]}", value - index
