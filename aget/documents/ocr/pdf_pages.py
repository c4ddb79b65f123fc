"""The pages of a PDF as pictures."""

from contextlib import closing
from typing import TYPE_CHECKING

import pypdfium2 as pdfium
from pypdfium2 import raw

from aget.documents.ocr.scans import MAX_SIDE, is_paper, read_scans
from aget.jobs.content import ContentOptions

if TYPE_CHECKING:
    from PIL.Image import Image

PIXELS_A_POINT = 300 / 72
PREVIEW_PIXELS_A_POINT = 1


def read_pictured(
    pdf: pdfium.PdfDocument, textless: list[int], typed: list[int], options: ContentOptions, has_text: bool
) -> tuple[dict[int, str], list[str]]:
    """`typed` pages have a little text beside their pictures, which are read unless they are photographs."""

    def draw(number: int, scale: float = PIXELS_A_POINT) -> "Image":
        with closing(pdf[number - 1]) as page:
            if number in typed:  # That text has been read.
                for text in page.get_objects([raw.FPDF_PAGEOBJ_TEXT]):
                    raw.FPDFPageObj_SetIsActive(text, False)
            scale = min(scale, MAX_SIDE / max(*page.get_size(), 1))
            bitmap = page.render(scale=scale, grayscale=True, draw_annots=number not in typed)
            picture: Image = bitmap.to_pil().copy()
        return picture

    scanned = [number for number in typed if is_paper(draw(number, PREVIEW_PIXELS_A_POINT))]
    return read_scans(sorted(textless + scanned), draw, options, has_text)
