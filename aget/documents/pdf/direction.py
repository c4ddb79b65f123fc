"""Reading order for Arabic, Persian and Hebrew, of which a PDF keeps only the order on the page."""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from itertools import groupby

_LETTERS = (
    "\u0590-\u05ff\u0610-\u061a\u0620-\u065f\u066e-\u06d3\u06d5-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc"
)
RIGHT_TO_LEFT = re.compile(f"[{_LETTERS}]")
LEFT_TO_RIGHT = re.compile(f"[^\\W\\d_{_LETTERS}]")

# Over one letter for each glyph's kind: right-to-left, left-to-right, digit, a number's unit, other.
_PIECE = re.compile(r"R+|U*[LD](?:[OU]*[LD])*U*|.")
_LAM_ALEF = re.compile("^([\u0622\u0623\u0625\u0627])(\u0644)$")
_OPENING, _CLOSING = "([{«", ")]}»"
_LEADING = re.compile(r"^[)\]}»]+(?=\w)")
_TRAILING = re.compile(r"(?<=[^\s(\[{«])[(\[{«]+(?=\W*$)")

# A text with its left and right edges.
Glyph = tuple[str, float, float]


def is_right_to_left(texts: Iterable[str]) -> bool:
    text = "".join(texts)
    return not text.isascii() and len(RIGHT_TO_LEFT.findall(text)) > len(LEFT_TO_RIGHT.findall(text))


def pieces_of(characters: list[Glyph]) -> Iterator[Glyph]:
    """A word's runs of one direction from left to right, each spelled in reading order.

    Only positions are trusted, since PDFium turns some words round and leaves others.
    """
    glyphs = _glyphs(characters)
    for match in _PIECE.finditer("".join(_kind(text) for text, _, _ in glyphs)):
        run = glyphs[match.start() : match.end()]
        text = "".join(text for text, _, _ in run)
        if match[0][0] == "R":  # The letters' joined shapes become plain letters.
            text = unicodedata.normalize("NFKC", "".join(text for text, _, _ in reversed(run))).replace(
                " ", ""
            )
        elif text[0] in "%٪" and text[1:2].isdigit():  # Arabic shows the sign left of its number.
            text = text[1:] + text[0]
        yield text, run[0][1], max(right for _, _, right in run)


def _glyphs(characters: list[Glyph]) -> list[Glyph]:
    """From left to right, with a ligature as one glyph and each vowel mark after its letter."""
    marks = [glyph for glyph in characters if unicodedata.combining(glyph[0][0])]
    letters = [glyph for glyph in characters if not unicodedata.combining(glyph[0][0])]
    if not letters:
        return marks
    glyphs = [
        (_LAM_ALEF.sub(r"\2\1", "".join(text for text, _, _ in group)), left, right)
        for (left, right), group in groupby(letters, lambda glyph: glyph[1:])
    ]
    glyphs.sort(key=lambda glyph: glyph[1] + glyph[2])
    middles = [(left + right) / 2 for _, left, right in glyphs]
    for mark, start, end in marks:
        after = bisect_left(middles, (start + end) / 2)
        near = range(max(after - 1, 0), min(after + 1, len(glyphs)))
        index = min(near, key=lambda index: abs(middles[index] - (start + end) / 2))
        text, left, right = glyphs[index]
        glyphs[index] = text + mark, left, right
    return glyphs


def _kind(text: str) -> str:
    if RIGHT_TO_LEFT.match(text) or text[0] == "\u200c":
        return "R"
    if text[0].isalnum():
        return "D" if text[0].isdigit() else "L"
    return "U" if unicodedata.bidirectional(text[0]) == "ET" else "O"


def reading_order(texts: list[str], from_right: bool) -> list[int]:
    """The order in which to read pieces that are given from left to right."""
    kinds = "".join(
        "R"
        if RIGHT_TO_LEFT.search(t)
        else "L"
        if LEFT_TO_RIGHT.search(t)
        else "D"
        if t[-1].isdigit()
        else "O"
        for t in texts
    )
    order = list(range(len(texts)))
    for run in re.finditer("L(?:O*[LD])*" if from_right else "R(?:[OD]*R)*", kinds):
        order[run.start() : run.end()] = reversed(order[run.start() : run.end()])
    return order[::-1] if from_right else order


def with_brackets_facing(word: str) -> str:
    """Files store a mirrored bracket by its shape or by its meaning, so its place decides."""
    word = _LEADING.sub(lambda match: match[0].translate(str.maketrans(_CLOSING, _OPENING)), word)
    return _TRAILING.sub(lambda match: match[0].translate(str.maketrans(_OPENING, _CLOSING)), word)
