"""What a page draws, in the order that it is painted. The page is walked once, for all who ask."""

from collections.abc import Iterable
from itertools import repeat
from typing import NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

from aget.documents.pdf import calls
from aget.documents.pdf.calls import Box, Handle, Matrix

MAX_FORM_DEPTH = 8
MAX_GLYPH = 30  # points
MIN_GLYPH_SEGMENTS = 8
IDENTITY: Matrix = (1, 0, 0, 1, 0, 0)
EVERYWHERE: Box = (-1e9, -1e9, 1e9, 1e9)


class Frame(NamedTuple):
    """The page, or a form within it: how its coordinates become the page's, and the part that shows."""

    matrix: Matrix
    window: Box
    layers: tuple[bytes, ...] = ()


class Graphic(NamedTuple):
    """A path, a picture or a gradient."""

    kind: int
    handle: Handle
    order: int
    box: Box
    frame: Frame


class PageObjects:
    def __init__(self, page: pdfium.PdfPage) -> None:
        self.shapes: list[Graphic] = []
        self.texts: dict[int | None, tuple[Handle, int, Frame]] = {}  # By address, each with its order.
        self._order = 0
        self._clips: dict[tuple[int | None, Matrix], Box] = {}
        self.frame = Frame(IDENTITY, page.get_bbox())
        indices = range(raw.FPDFPage_CountObjects(page))
        self._walk(map(calls.page_object, repeat(calls.handle_of(page)), indices), self.frame, 0)

    def _walk(self, parts: Iterable[Handle], frame: Frame, depth: int) -> None:
        for part in parts:
            kind = calls.kind_of(part)
            self._order += 1
            if kind == raw.FPDF_PAGEOBJ_TEXT:
                self.texts[part.value] = part, self._order, frame
            elif kind != raw.FPDF_PAGEOBJ_FORM:
                box = moved(calls.bounds_of(part), frame.matrix) if depth else calls.bounds_of(part)
                self.shapes.append(Graphic(kind, part, self._order, box, frame))
            elif depth < MAX_FORM_DEPTH:
                indices = range(calls.count_form_objects(part))
                matrix = product(calls.matrix_of(part), frame.matrix)
                inner = Frame(matrix, self.window(part, frame), frame.layers + calls.layers_of(part))
                self._walk(map(calls.form_object, repeat(part), indices), inner, depth + 1)

    def window(self, part: Handle, frame: Frame) -> Box:
        """The box outside which nothing of an object shows."""
        clip, window = calls.clip_of(part), frame.window
        for path in range(calls.count_clip_paths(clip)):
            key = calls.clip_segment(clip, path, 0).value, frame.matrix  # Objects share their paths.
            if key not in self._clips:
                indices = range(calls.count_clip_segments(clip, path))
                points = [calls.point_of(calls.clip_segment(clip, path, index)) for index in indices]
                self._clips[key] = moved(around(points), frame.matrix) if points else EVERYWHERE
            window = overlap(window, self._clips[key])
        return window


def is_glyph(shape: Graphic) -> bool:
    """Whether it may be the outline of a letter."""
    kind, handle, _, (left, bottom, right, top), _ = shape
    return (
        right - left < MAX_GLYPH
        and top - bottom < MAX_GLYPH
        and kind == raw.FPDF_PAGEOBJ_PATH
        and calls.count_segments(handle) >= MIN_GLYPH_SEGMENTS
        and bool(calls.draw_mode(handle)[0])
    )


def product(first: Matrix, then: Matrix) -> Matrix:
    (a, b, c, d, e, f), (g, h, i, j, k, m) = first, then
    return a * g + b * i, a * h + b * j, c * g + d * i, c * h + d * j, e * g + f * i + k, e * h + f * j + m


def moved(box: Box, matrix: Matrix) -> Box:
    (left, bottom, right, top), (a, b, c, d, e, f) = box, matrix
    x, y, width, height = (left + right) / 2, (bottom + top) / 2, (right - left) / 2, (top - bottom) / 2
    x, y = a * x + c * y + e, b * x + d * y + f
    width, height = abs(a * width) + abs(c * height), abs(b * width) + abs(d * height)
    return x - width, y - height, x + width, y + height


def around(points: Iterable[tuple[float, float]]) -> Box:
    xs, ys = zip(*points, strict=True)
    return min(xs), min(ys), max(xs), max(ys)


def union(boxes: Iterable[Box]) -> Box:
    lefts, bottoms, rights, tops = zip(*boxes, strict=True)
    return min(lefts), min(bottoms), max(rights), max(tops)


def overlap(one: Box, other: Box) -> Box:
    return max(one[0], other[0]), max(one[1], other[1]), min(one[2], other[2]), min(one[3], other[3])


def area_of(box: Box) -> float:
    return max(box[2] - box[0], 0) * max(box[3] - box[1], 0)


def holds_middle(outer: Box, box: Box) -> bool:
    return outer[1] <= (box[1] + box[3]) / 2 <= outer[3] and outer[0] <= (box[0] + box[2]) / 2 <= outer[2]
