"""Restores the list bullets that browsers print as shapes."""

from pypdfium2 import raw

from aget.documents.pdf.objects import IDENTITY, Graphic
from aget.documents.pdf.text import Phrase

MIN_DIAMETER, MAX_DIAMETER = 2, 7  # points
# In ems, from where the text starts to the bullet's centre:
MIN_DISTANCE, MAX_DISTANCE = 0.4, 1.5
MAX_RISE = 0.6
MAX_DOTS = 200  # More than this is a chart.


def with_bullets(phrases: list[Phrase], shapes: list[Graphic]) -> list[Phrase]:
    dots = _dots(shapes)
    return [_marked(phrase, dots) for phrase in phrases] if 0 < len(dots) <= MAX_DOTS else phrases


def _dots(shapes: list[Graphic]) -> list[tuple[float, float]]:
    return [
        ((left + right) / 2, -(bottom + top) / 2)
        for kind, _, _, (left, bottom, right, top), frame in shapes
        if MIN_DIAMETER < right - left < MAX_DIAMETER and abs(right - left - top + bottom) < 1
        if kind == raw.FPDF_PAGEOBJ_PATH and frame.matrix is IDENTITY
    ]


def _marked(phrase: Phrase, dots: list[tuple[float, float]]) -> Phrase:
    em = phrase.size
    for across, y in dots:
        x = -across if phrase.words[0].mirrored else across
        if 0 < phrase.baseline - y < MAX_RISE * em and MIN_DISTANCE < (phrase.left - x) / em < MAX_DISTANCE:
            bullet = phrase.words[0]._replace(text="•", left=x, right=x, monospaced=False, url=None)
            return phrase._replace(words=[bullet, *phrase.words], left=x)
    return phrase
