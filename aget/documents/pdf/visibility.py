"""Tells the text that a reader sees from hidden text, which is a way to plant instructions for agents."""

import ctypes
from enum import Enum, auto
from functools import cached_property
from typing import Any

import pypdfium2 as pdfium
from pypdfium2 import raw

NEARLY_WHITE = 245
MIN_LEGIBLE_HEIGHT = 1.5  # points
MIN_SCAN_COVERAGE = 0.5
PREVIEW_PIXELS = 600

Box = tuple[float, float, float, float]  # Left, bottom, right and top, in the page's own coordinates.


class Ink(Enum):
    NONE = auto()
    WHITE = auto()
    COLOURED = auto()


def ink_of(drawn: Any) -> Ink:
    mode = raw.FPDFTextObj_GetTextRenderMode(drawn)
    if mode == raw.FPDF_TEXTRENDERMODE_INVISIBLE:
        return Ink.NONE
    if mode == raw.FPDF_TEXTRENDERMODE_CLIP:  # Like white text, it shows only where something is painted.
        return Ink.WHITE
    red, green, blue, alpha = ctypes.c_uint(), ctypes.c_uint(), ctypes.c_uint(), ctypes.c_uint()
    if mode != raw.FPDF_TEXTRENDERMODE_FILL or not raw.FPDFPageObj_GetFillColor(
        drawn, red, green, blue, alpha
    ):
        return Ink.COLOURED
    if not alpha.value:
        return Ink.NONE
    return Ink.WHITE if min(red.value, green.value, blue.value) >= NEARLY_WHITE else Ink.COLOURED


def is_scan(page: pdfium.PdfPage) -> bool:
    covered = 0.0
    for part in page.get_objects(max_depth=1):
        if part.type == raw.FPDF_PAGEOBJ_IMAGE or (
            part.type == raw.FPDF_PAGEOBJ_FORM and any(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE], form=part))
        ):
            left, bottom, right, top = part.get_bounds()
            covered += (right - left) * (top - bottom)
    return bool(covered >= MIN_SCAN_COVERAGE * page.get_width() * page.get_height())


class Visibility:
    def __init__(self, page: pdfium.PdfPage, inks: list[Ink]) -> None:
        self._page = page
        self._bounds: Box = page.get_bbox()
        # A scan may carry a few visible words, such as a stamp.
        self._is_ocr = 2 * inks.count(Ink.NONE) > len(inks) and is_scan(page)

    def shows(self, box: Box, size: float, ink: Ink) -> bool:
        left, bottom, right, top = self._bounds
        if box[2] < left or box[0] > right or box[3] < bottom or box[1] > top:
            return False
        # Both are asked, since the size of a bitmap font can be wrong and the box of a dot is small.
        if max(size, min(box[2] - box[0], box[3] - box[1])) < MIN_LEGIBLE_HEIGHT:
            return False
        if ink is Ink.WHITE:
            return self._has_background(box)
        return ink is Ink.COLOURED or self._is_ocr

    def _has_background(self, box: Box) -> bool:
        preview, pixels = self._preview
        x, y = preview.get_posconv(self._page).to_bitmap((box[0] + box[2]) / 2, (box[1] + box[3]) / 2)
        reach = 2  # The middle pixel may fall on the white glyph itself.
        return any(
            pixels[row * preview.stride + column] < NEARLY_WHITE
            for row in range(max(y - reach, 0), min(y + reach + 1, preview.height))
            for column in range(max(x - reach, 0), min(x + reach + 1, preview.width))
        )

    @cached_property
    def _preview(self) -> tuple[pdfium.PdfBitmap, bytes]:
        preview = self._page.render(scale=PREVIEW_PIXELS / max(self._page.get_size()), grayscale=True)
        return preview, bytes(preview.buffer)
