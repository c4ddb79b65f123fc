"""The lines and shading that a page draws, in the coordinates of its text."""

import ctypes
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, NamedTuple

import pypdfium2 as pdfium
from pypdfium2 import raw

PAPER = 253  # A fill this light shows no edge.
# More than these is a map or a plot.
MAX_SEGMENTS = 20_000
MAX_RULES = 500
MAX_FORM_DEPTH = 8
# In points:
MAX_THICKNESS = 3.5
SNAP = 2.5
MIN_LENGTH = 5
MIN_SLANT = 12  # Less is a rounded corner or an icon.

Point = tuple[float, float]


class Rule(NamedTuple):
    at: float
    start: float
    end: float


class Area(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float

    def holds(self, x: float, y: float) -> bool:
        return self.left <= x <= self.right and self.top <= y <= self.bottom


@dataclass
class Drawing:
    across: list[Rule] = field(default_factory=list)
    down: list[Rule] = field(default_factory=list)
    # The upper and lower edges of shaded areas.
    shades: list[Rule] = field(default_factory=list)
    # The middles of curves and slanted lines, which charts have and tables do not.
    slants: list[Point] = field(default_factory=list)


def drawing_of(page: pdfium.PdfPage, turns: int, mirrored: bool) -> Drawing:
    to_text = pdfium.PdfMatrix(*((1, 0, 0, -1), (0, 1, 1, 0), (-1, 0, 0, 1), (0, -1, -1, 0))[turns])
    parts = (raw.FPDFPage_GetObject(page, index) for index in range(raw.FPDFPage_CountObjects(page)))
    tracer = _Tracer()
    tracer.trace(parts, to_text.scale(-1, 1) if mirrored else to_text)
    found = tracer.drawing
    return Drawing(
        _joined(found.across), _joined(found.down), _joined(found.shades), found.slants[:MAX_RULES]
    )


class _Tracer:
    def __init__(self) -> None:
        self.drawing = Drawing()
        self._segments_left = MAX_SEGMENTS

    def trace(self, parts: Iterator[Any], matrix: pdfium.PdfMatrix, depth: int = 0) -> None:
        for part in parts:
            kind = raw.FPDFPageObj_GetType(part)
            if kind == raw.FPDF_PAGEOBJ_FORM and depth < MAX_FORM_DEPTH:
                count = raw.FPDFFormObj_CountObjects(part)
                inner = (raw.FPDFFormObj_GetObject(part, index) for index in range(count))
                self.trace(inner, _matrix(part).multiply(matrix), depth + 1)
            elif kind in (raw.FPDF_PAGEOBJ_PATH, raw.FPDF_PAGEOBJ_IMAGE):
                bounds = [ctypes.c_float() for _ in range(4)]
                raw.FPDFPageObj_GetBounds(part, *bounds)
                left, bottom, right, top = (bound.value for bound in bounds)
                area = _around([matrix.on_point(left, bottom), matrix.on_point(right, top)])
                if not self._add_if_thin(area) and kind == raw.FPDF_PAGEOBJ_PATH:
                    self._path(part, _matrix(part).multiply(matrix))

    def _path(self, path: Any, matrix: pdfium.PdfMatrix) -> None:
        count = raw.FPDFPath_CountSegments(path)
        if count > self._segments_left:
            return
        self._segments_left -= count
        filled, stroked = ctypes.c_int(), ctypes.c_int()
        raw.FPDFPath_GetDrawMode(path, filled, stroked)
        for points in _outlines(path, count, matrix):
            area = _around(points)
            if self._add_if_thin(area):
                continue
            for side in map(_around, pairwise(points)):
                width, height = side.right - side.left, side.bottom - side.top
                if min(width, height) > 1 and width + height > 2 * MIN_SLANT:
                    self.drawing.slants.append((side.left + width / 2, side.top + height / 2))
                elif stroked.value and min(width, height) <= 1:
                    self._add_if_thin(side)
            if filled.value and _is_tinted(path):
                self.drawing.shades += [Rule(y, area.left, area.right) for y in (area.top, area.bottom)]

    def _add_if_thin(self, area: Area) -> bool:
        width, height = area.right - area.left, area.bottom - area.top
        if height <= MAX_THICKNESS and width > height:
            self.drawing.across.append(Rule(area.top + height / 2, area.left, area.right))
        elif width <= MAX_THICKNESS:
            self.drawing.down.append(Rule(area.left + width / 2, area.top, area.bottom))
        return min(width, height) <= MAX_THICKNESS


def _matrix(part: Any) -> pdfium.PdfMatrix:
    matrix = raw.FS_MATRIX()
    raw.FPDFPageObj_GetMatrix(part, matrix)
    return pdfium.PdfMatrix.from_raw(matrix)


def _outlines(path: Any, count: int, matrix: pdfium.PdfMatrix) -> list[list[Point]]:
    outlines: list[list[Point]] = []
    x, y = ctypes.c_float(), ctypes.c_float()
    for index in range(count):
        segment = raw.FPDFPath_GetPathSegment(path, index)
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        if not outlines or raw.FPDFPathSegment_GetType(segment) == raw.FPDF_SEGMENT_MOVETO:
            outlines.append([])
        outlines[-1].append(matrix.on_point(x.value, y.value))
    return outlines


def _is_tinted(path: Any) -> bool:
    red, green, blue, alpha = (ctypes.c_uint() for _ in range(4))
    raw.FPDFPageObj_GetFillColor(path, red, green, blue, alpha)
    return bool(alpha.value) and min(red.value, green.value, blue.value) < PAPER


def _around(points: Sequence[Point]) -> Area:
    xs, ys = zip(*points, strict=True)
    return Area(min(xs), min(ys), max(xs), max(ys))


def _joined(pieces: list[Rule]) -> list[Rule]:
    """Whole lines, in order, from pieces that are drawn cell by cell or doubled."""
    levels: list[list[Rule]] = []
    for piece in sorted(pieces):
        if not levels or piece.at - levels[-1][0].at > SNAP:
            levels.append([])
        levels[-1].append(piece)
    rules: list[Rule] = []
    for level in levels:
        at = max(level, key=lambda piece: piece.end - piece.start).at
        for _, start, end in sorted(level, key=lambda piece: piece.start):
            if rules and rules[-1].at == at and start <= rules[-1].end + SNAP:
                rules[-1] = Rule(at, rules[-1].start, max(end, rules[-1].end))
            else:
                rules.append(Rule(at, start, end))
    rules = [rule for rule in rules if rule.end - rule.start >= MIN_LENGTH]
    return sorted(sorted(rules, key=lambda rule: rule.start - rule.end)[:MAX_RULES])
