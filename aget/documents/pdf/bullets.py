"""Restores the list bullets that browsers print as shapes."""

import pypdfium2 as pdfium
from pypdfium2 import raw

from aget.documents.pdf.text import Phrase

MIN_DIAMETER, MAX_DIAMETER = 2, 7  # points
# In ems, from where the text starts to the bullet's centre:
MIN_DISTANCE, MAX_DISTANCE = 0.4, 1.5
MAX_RISE = 0.6
MAX_DOTS = 200  # More than this is a chart.


def with_bullets(phrases: list[Phrase], page: pdfium.PdfPage) -> list[Phrase]:
    dots = _dots(page)
    return [_marked(phrase, dots) for phrase in phrases] if 0 < len(dots) <= MAX_DOTS else phrases


def _dots(page: pdfium.PdfPage) -> list[tuple[float, float]]:
    dots = []
    for index in range(raw.FPDFPage_CountObjects(page)):
        part = raw.FPDFPage_GetObject(page.raw, index)
        if raw.FPDFPageObj_GetType(part) == raw.FPDF_PAGEOBJ_PATH:
            left, bottom, right, top = pdfium.PdfObject(part, page=page).get_bounds()
            if MIN_DIAMETER < right - left < MAX_DIAMETER and abs(right - left - top + bottom) < 1:
                dots.append(((left + right) / 2, -(bottom + top) / 2))
    return dots


def _marked(phrase: Phrase, dots: list[tuple[float, float]]) -> Phrase:
    em = phrase.size
    for across, y in dots:
        x = -across if phrase.words[0].mirrored else across
        if 0 < phrase.baseline - y < MAX_RISE * em and MIN_DISTANCE < (phrase.left - x) / em < MAX_DISTANCE:
            bullet = phrase.words[0]._replace(text="•", left=x, right=x, monospaced=False, url=None)
            return phrase._replace(words=[bullet, *phrase.words], left=x)
    return phrase
