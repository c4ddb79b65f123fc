"""Reads the words that a page shows. PDFium is asked about each word, since asking per character is slow."""

import ctypes
import math
import re
import unicodedata
from collections.abc import Iterator
from typing import Any, NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

from aget.documents.pdf.bullets import with_bullets
from aget.documents.pdf.direction import RIGHT_TO_LEFT, is_right_to_left, pieces_of
from aget.documents.pdf.drawing import Drawing, drawing_of
from aget.documents.pdf.text import SUPERSCRIPT_RISE, UNSPACED_SCRIPT, Phrase, Word, arranged, phrases_of
from aget.documents.pdf.visibility import Box, Ink, Visibility, ink_of

MAX_LINKS_PER_PAGE = 500
MAX_GLYPH_WIDTH = 1.3  # ems
MAX_GLYPH_HEIGHT = 3  # ems

_FIXED_PITCH = 1
_MONOSPACED = re.compile(
    rb"mono(?!type)|courier|consol|menlo|typewriter|code(?!2)|(cm|ec|sf|tx)\w{0,2}tt|monl", re.I
)
_BOLD = re.compile(rb"bold|black|heavy|demi|-medi(?!um)|(cm|ec|sf)(ss)?bx|cmb\d|T[BZ]I?$", re.I)
# PDFium puts U+0002 or U+FFFE for a hyphen at the end of a line, and no break after it.
_WORD = re.compile(r"[^\s\x02\ufffe]+[\x02\ufffe]?|[\x02\ufffe]")
_READABLE: dict[int, str | None] = {
    **dict.fromkeys([*range(0x20), *range(0x7F, 0xA0), 0xFEFF, 0xFFFF]),
    **dict.fromkeys([0x02, 0xFFFE], "-"),
    # Ligatures, and the radicals that some fonts give for the ideographs of the same shape.
    **{
        code: unicodedata.normalize("NFKC", chr(code))
        for code in (*range(0xFB00, 0xFB07), *range(0x2F00, 0x2FD6))
    },
    **dict.fromkeys([0xF0A7, 0xF0B7], "•"),  # Word's bullets, from the Symbol and Wingdings fonts.
}


class Layer(NamedTuple):
    """The text that runs in one direction, and the page's lines as seen from that side."""

    phrases: list[Phrase]
    drawing: Drawing


class _Style(NamedTuple):
    turns: int
    baseline: float
    size: float
    bold: bool
    monospaced: bool
    ink: Ink


class PageReader:
    def __init__(self, page: pdfium.PdfPage) -> None:
        self._page = page
        self._text = page.get_textpage()
        self._handle = self._text.raw
        self._rect = raw.FS_RECTF()
        self._styles: dict[int, _Style] = {}
        self._fonts: dict[bytes, tuple[bool, bool]] = {}

    def read(self) -> list[Layer]:
        """A layer for each direction that text runs in, starting with the main one."""
        characters = self._characters()
        found = [part for match in _WORD.finditer(characters) for part in self._place(*match.span())]
        visibility = Visibility(self._page, [style.ink for _, _, style in found])
        links = list(self._links())
        is_mixed = bool(RIGHT_TO_LEFT.search(characters))
        directions: dict[int, list[Word]] = {}
        for span, box, style in found:
            text = characters[span].translate(_READABLE)
            if not text.isascii():
                text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
            if not text or not visibility.shows(box, style.size, style.ink):
                continue
            x, y = (box[0] + box[2]) / 2, (box[1] + box[3]) / 2
            url = next((url for (x0, y0, x1, y1), url in links if y0 <= y <= y1 and x0 <= x <= x1), None)
            left, right = _extent(box, style.turns)
            # Fonts for CJK and for OCR layers have a fixed pitch, but are not for code.
            code = style.monospaced and style.ink is not Ink.NONE and not UNSPACED_SCRIPT.search(text)
            spaced = characters[span.start - 1 : span.start] == " "
            word = Word(text, left, right, style.baseline, style.size, style.bold, code, url, spaced)
            # Characters outside the basic plane take two indices, and are left as PDFium gives them.
            in_pieces = is_mixed and max(text) <= "\uffff"
            words = self._pieces(word, characters, span, style.turns) if in_pieces else [word]
            directions.setdefault(style.turns, []).extend(words)
        return [
            self._layer(words, turns, is_mixed)
            for turns, words in sorted(directions.items(), key=lambda entry: -len(entry[1]))
        ]

    def _pieces(self, word: Word, characters: str, span: slice, turns: int) -> list[Word]:
        glyphs = [
            (text, *_extent(self._box(index), turns))
            for index, character in enumerate(characters[span], span.start)
            if (text := character.translate(_READABLE)) and not "\ud800" <= text <= "\udfff"
        ]
        return [
            word._replace(text=text, left=left, right=right, after_space=word.after_space and not index)
            for index, (text, left, right) in enumerate(pieces_of(glyphs))
            if text
        ] or [word]

    def _layer(self, words: list[Word], turns: int, is_mixed: bool) -> Layer:
        mirrored = is_mixed and is_right_to_left(word.text for word in words)
        phrases = phrases_of(arranged(words, mirrored) if is_mixed else words)
        phrases = phrases if turns else with_bullets(phrases, self._page)
        return Layer(phrases, drawing_of(self._page, turns, mirrored))

    def _characters(self) -> str:
        """The page's text, with one character for each of PDFium's indices."""
        count = max(raw.FPDFText_CountChars(self._handle), 0)
        units = (ctypes.c_ushort * (2 * count + 1))()
        if raw.FPDFText_GetText(self._handle, 0, count, units) == count + 1:
            return "".join(map(chr, units[:count]))
        codes = (raw.FPDFText_GetUnicode(self._handle, index) for index in range(count))
        return "".join(chr(code if code <= 0x10FFFF else 0xFFFD) for code in codes)

    def _place(self, start: int, end: int) -> Iterator[tuple[slice, Box, _Style]]:
        style, last_style = self._style(start), self._style(end - 1)
        first, last = self._box(start), self._box(end - 1)
        box = min(first[0], last[0]), min(first[1], last[1]), max(first[2], last[2]), max(first[3], last[3])
        if style and last_style:
            left, right = _extent(box, style.turns)
            if end - start == 1 or (
                style.ink is last_style.ink
                and abs(style.baseline - last_style.baseline) < SUPERSCRIPT_RISE * style.size
                and right - left < MAX_GLYPH_WIDTH * style.size * (end - start)
            ):
                yield slice(start, end), box, style
                return
        if end - start > 1:  # The word has a superscript, or PDFium left out a space between distant pieces.
            middle = (start + end) // 2
            yield from self._place(start, middle)
            yield from self._place(middle, end)

    def _box(self, index: int) -> Box:
        rect = self._rect
        raw.FPDFText_GetLooseCharBox(self._handle, index, rect)
        return rect.left, rect.bottom, rect.right, rect.top

    def _style(self, index: int) -> _Style | None:
        drawn = raw.FPDFText_GetTextObject(self._handle, index)
        if not drawn:
            return None
        address = ctypes.addressof(drawn.contents)
        if address not in self._styles:
            matrix = raw.FS_MATRIX()
            raw.FPDFText_GetMatrix(self._handle, index, matrix)
            size = raw.FPDFText_GetFontSize(self._handle, index)
            a, b = (matrix.a, matrix.b) if size >= 0 else (-matrix.a, -matrix.b)
            turns = (0 if a >= 0 else 2) if abs(a) >= abs(b) else (1 if b > 0 else 3)
            size = abs(size) * math.hypot(matrix.c, matrix.d)
            _, bottom, _, top = self._box(index)
            if turns == 0 and top - bottom > MAX_GLYPH_HEIGHT * size:
                size = top - bottom  # Bitmap fonts state no true size.
            baseline = (-matrix.f, matrix.e, matrix.f, -matrix.e)[turns]
            size = max(round(size, 1), 0.1)
            self._styles[address] = _Style(turns, baseline, size, *self._font(drawn), ink_of(drawn))
        return self._styles[address]

    def _font(self, drawn: Any) -> tuple[bool, bool]:
        font = raw.FPDFTextObj_GetFont(drawn)
        if (key := bytes(font)) not in self._fonts:
            name = ctypes.create_string_buffer(256)
            raw.FPDFFont_GetBaseFontName(font, name, len(name))
            family = name.value.rpartition(b"+")[2]
            fixed = max(raw.FPDFFont_GetFlags(font), 0) & _FIXED_PITCH
            self._fonts[key] = bool(_BOLD.search(family)), bool(fixed or _MONOSPACED.search(family))
        return self._fonts[key]

    def _links(self) -> Iterator[tuple[Box, str]]:
        position, link, rect = ctypes.c_int(), raw.FPDF_LINK(), self._rect
        for _ in range(MAX_LINKS_PER_PAGE):
            if not raw.FPDFLink_Enumerate(self._page, position, link):
                return
            action = raw.FPDFLink_GetAction(link)
            length = raw.FPDFAction_GetURIPath(self._page.pdf, action, None, 0) if action else 0
            if length > 1 and raw.FPDFLink_GetAnnotRect(link, rect):
                url = ctypes.create_string_buffer(length)
                raw.FPDFAction_GetURIPath(self._page.pdf, action, url, length)
                (x0, x1), (y0, y1) = sorted((rect.left, rect.right)), sorted((rect.bottom, rect.top))
                yield (x0, y0, x1, y1), url.value.decode(errors="replace")


def _extent(box: Box, turns: int) -> tuple[float, float]:
    start, end = box[turns % 2], box[turns % 2 + 2]
    return (start, end) if turns < 2 else (-end, -start)
