"""The pages of a PDF as pictures."""

from contextlib import closing
from functools import partial
from typing import TYPE_CHECKING

import pypdfium2 as pdfium
from pypdfium2 import raw

from aget.documents.ocr.scans import MAX_SIDE, read_scans
from aget.jobs.content import ContentOptions

if TYPE_CHECKING:
    from PIL.Image import Image

PIXELS_A_POINT = 300 / 72


def read_pictured(
    pdf: pdfium.PdfDocument, numbers: list[int], options: ContentOptions, has_text: bool
) -> tuple[dict[int, str], list[str]]:
    pictured = [number for number in numbers if _has_picture(pdf, number)]
    return read_scans(pictured, partial(_draw, pdf), options, has_text)


def _has_picture(pdf: pdfium.PdfDocument, number: int) -> bool:
    with closing(pdf[number - 1]) as page:
        return any(part.type == raw.FPDF_PAGEOBJ_IMAGE for part in page.get_objects())


def _draw(pdf: pdfium.PdfDocument, number: int) -> "Image":
    with closing(pdf[number - 1]) as page:
        scale = min(PIXELS_A_POINT, MAX_SIDE / max(*page.get_size(), 1))
        picture: Image = page.render(scale=scale, grayscale=True).to_pil().copy()
    return picture
