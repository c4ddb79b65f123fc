"""The parts of a page that hold no text to read: pictures, and formulas or words drawn as outlines."""

import ctypes
from collections import Counter
from collections.abc import Hashable, Iterable
from typing import NamedTuple

from pypdfium2 import raw

from aget.documents.pdf.calls import Box
from aget.documents.pdf.objects import Graphic, PageObjects, area_of, holds_middle, is_glyph, overlap, union

MAX_PICTURES = 200  # on a page
MIN_GLYPHS = 5
MIN_REPEATS = 2
MAX_WORDS_ON_PICTURE = 80  # With more, it is their background.
# In points:
GAP = 8
MIN_SIDE = 8
MIN_LENGTH = 60
# As shares of the page:
MARGIN = 0.15
MAX_LOGO = 0.05
MAX_RULE_THICKNESS = 0.03  # of its length


class Picture(NamedTuple):
    box: Box
    share: float
    """Of the page's area."""
    identity: Hashable
    """The same wherever it is repeated."""


def pictures_of(objects: PageObjects, words: list[Box]) -> list[Picture]:
    """Without rules, icons, backgrounds, and logos at the head or foot."""
    page, pieces = objects.frame.window, list[tuple[Box, Graphic]]()
    for shape in objects.shapes:
        kind, handle, _, box, frame = shape
        if kind == raw.FPDF_PAGEOBJ_IMAGE:
            box = overlap(box, objects.window(handle, frame))
            if area_of(box) and not (area_of(box) > MAX_LOGO * area_of(page) and _is_background(box, words)):
                pieces.append((box, shape))
        elif is_glyph(shape):
            pieces.append((box, shape))
    pictures = []
    for box, shapes in _grouped(pieces):
        short, long = sorted((box[2] - box[0], box[3] - box[1]))
        share, margin = area_of(box) / max(area_of(page), 1), MARGIN * (page[3] - page[1])
        image = next((shape for shape in shapes if shape.kind == raw.FPDF_PAGEOBJ_IMAGE), None)
        if (
            (long >= MIN_LENGTH if image else len(shapes) >= MIN_GLYPHS)
            and short >= max(MIN_SIDE, MAX_RULE_THICKNESS * long if image else 0)
            and (
                share > MAX_LOGO or holds_middle((page[0], page[1] + margin, page[2], page[3] - margin), box)
            )
            and not (len(shapes) > 1 and image and _is_background(box, words))
        ):
            pictures.append(Picture(box, share, (*map(round, box), len(shapes), image and _length(image))))
    return pictures


def without_repeated(pages: list[list[Picture]]) -> list[list[Picture]]:
    """What stands in the same place on several pages is decoration."""
    counts = Counter(picture.identity for page in pages for picture in page)
    return [[picture for picture in page if counts[picture.identity] < MIN_REPEATS] for page in pages]


def _is_background(box: Box, words: list[Box]) -> bool:
    return sum(holds_middle(box, word) for word in words) > MAX_WORDS_ON_PICTURE


def _length(image: Graphic) -> int:
    return int(raw.FPDFImageObj_GetImageDataRaw(ctypes.cast(image.handle, raw.FPDF_PAGEOBJECT), None, 0))


def _grouped(pieces: Iterable[tuple[Box, Graphic]]) -> list[tuple[Box, list[Graphic]]]:
    """Pieces that nearly touch are one picture, as are the strips of a scan."""
    groups: list[tuple[Box, list[Graphic]]] = []
    for box, shape in pieces:
        left, bottom, right, top = box[0] - GAP, box[1] - GAP, box[2] + GAP, box[3] + GAP
        near = [
            i
            for i, (b, _) in enumerate(groups)
            if b[0] < right and left < b[2] and b[1] < top and bottom < b[3]
        ]
        if near:
            joined = [groups.pop(index) for index in reversed(near)]
            shapes = joined[-1][1]
            shapes += [shape, *(other for _, others in joined[:-1] for other in others)]
            groups.append((union([box, *(other for other, _ in joined)]), shapes))
        elif len(groups) < MAX_PICTURES:
            groups.append((box, [shape]))
    return groups
