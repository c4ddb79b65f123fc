"""A page's characters, with what PDFium loses or leaves in pieces put back."""

import ctypes
import re
import unicodedata
from collections.abc import Iterator
from itertools import repeat

import pypdfium2 as pdfium
from pypdfium2 import raw

from aget.documents.pdf import calls
from aget.documents.pdf.calls import Box, Handle
from aget.documents.pdf.objects import PageObjects, moved

ACCENT_REACH = 120  # PDFium may give an accent at the end of its letter's line.
MAX_ACCENTS = 2000
MIN_INK_HEIGHT = 0.2  # points
NON_JOINER = "\u200c"
UNREADABLE = "\ufffd"
GONE = "\ufeff"  # It keeps the index of a character that has joined another.

_ACCENTS = dict(
    zip(
        "`\xb4\u02c6\u02dc\xaf\u02c9\u02d8\u02d9\xa8\u02da\u02dd\u02c7\xb8\u02db",
        "\u0300\u0301\u0302\u0303\u0304\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328",
        strict=True,
    )
)
_ACCENT = re.compile(f"[{''.join(_ACCENTS)}]")
_DOTTED = {"\u0131": "i", "\u0237": "j"}
# TeX's bitmap fonts name no characters. These are their codes in the encodings OT1 and T1.
_TEX_CODES = dict(
    zip(
        "\x0b\x0c\r\x0e\x0f\x1b\x1c\x1d\x1e\x1f\x10\x11\x15\x16",
        2 * "\ufb00\ufb01\ufb02\ufb03\ufb04" + "\u201c\u201d\u2013\u2014",
        strict=True,
    )
)
_UNNAMED = re.compile("[\x00\x01\x03-\x08\x0b\x0c\x0e-\x1f]")
_TEX_CODE = re.compile("[\x0b\x0c\x0e-\x11\x15\x16\x1b-\x1f]|\r(?!\n)")


def characters_of(text: pdfium.PdfTextPage) -> str:
    """The page's text, with one character for each of PDFium's indices."""
    handle, count = calls.handle_of(text), max(raw.FPDFText_CountChars(text), 0)
    units = (ctypes.c_ushort * (2 * count + 1))()
    is_whole = raw.FPDFText_GetText(text, 0, count, units) == count + 1
    characters = bytes(units)[: 2 * count].decode("utf-16-le", "surrogatepass")
    if not is_whole or len(characters) != count:
        codes = map(calls.code_at, repeat(handle), range(count))
        characters = "".join([chr(code) if code <= 0x10FFFF else UNREADABLE for code in codes])
    characters = _UNNAMED.sub(
        lambda match: UNREADABLE if _is_unnamed(text, match.start()) else match[0],
        _with_tex_codes(characters, text),
    )
    return _with_accents(characters, handle)


def _is_unnamed(text: pdfium.PdfTextPage, index: int) -> bool:
    """Whether something is drawn there for which the font names no character."""
    _, bottom, _, top = text.get_charbox(index)
    return bool(raw.FPDFText_HasUnicodeMapError(text, index) == 1 and top - bottom > MIN_INK_HEIGHT)


def _with_tex_codes(characters: str, text: pdfium.PdfTextPage) -> str:
    def named(match: re.Match[str]) -> str:
        index = match.start()
        drawn = raw.FPDFText_GetTextObject(text, index)
        is_bitmap = drawn and raw.FPDFFont_GetBaseFontName(raw.FPDFTextObj_GetFont(drawn), None, 0) <= 1
        letter, beside = _TEX_CODES[match[0]], characters[max(index - 1, 0) : index + 3]
        # Fonts for formulas have Greek letters at the same codes.
        fits = not letter.isalpha() or re.search("[a-z]{2}|[A-Za-z].[a-z]|[a-z][^a-z]\\W", beside, re.S)
        return letter if is_bitmap and fits else match[0]

    return _TEX_CODE.sub(named, characters)


def _with_accents(characters: str, text: Handle) -> str:
    """TeX draws an accent as a character of its own, over or under the letter."""
    if not (accents := [match.start() for match in _ACCENT.finditer(characters)][:MAX_ACCENTS]):
        return characters
    mended = list(characters)
    for index in accents:
        if (base := _letter_under(index, characters, text)) is None:
            continue
        letter = _DOTTED.get(mended[base], mended[base])
        joined = unicodedata.normalize("NFC", letter + _ACCENTS[characters[index]])
        first, last = sorted((index, base))
        is_beside = not characters[first + 1 : last].strip(" ")
        if is_beside:
            mended[first : last + 1] = joined.ljust(last - first + 1, GONE)
        elif len(joined) == 1:
            mended[index], mended[base] = GONE, joined
    return "".join(mended)


def _letter_under(accent: int, characters: str, text: Handle) -> int | None:
    left, bottom, right, top = calls.boxes_at(text, [accent])[0]
    x, y = (left + right) / 2, (bottom + top) / 2
    for reach in (2,) if characters[accent] == "`" else (2, ACCENT_REACH):
        near = range(max(accent - reach, 0), min(accent + 3, len(characters)))
        letters = [i for i in near if characters[i].isalpha() and characters[i] not in _ACCENTS]
        for index, box in zip(letters, calls.boxes_at(text, letters), strict=True):
            if box[0] < x < box[2] and box[1] < y < box[3]:
                return index
    return None


def non_joiners(objects: PageObjects) -> Iterator[Box]:
    """Browsers print one as a blank glyph with a replacement text, and PDFium skips what has no width."""
    value, length = (ctypes.c_ubyte * 8)(), ctypes.c_ulong()
    for handle, _, frame in objects.texts.values():
        if (box := calls.bounds_of(handle))[0] != box[2]:
            continue
        drawn = ctypes.cast(handle, raw.FPDF_PAGEOBJECT)
        for index in range(raw.FPDFPageObj_CountMarks(drawn)):
            mark = raw.FPDFPageObj_GetMark(drawn, index)
            found = raw.FPDFPageObjMark_GetParamBlobValue(mark, b"ActualText", value, len(value), length)
            if found and bytes(value)[: length.value] == f"\ufeff{NON_JOINER}".encode("utf-16-be"):
                yield moved(box, frame.matrix)
