"""The lines and shading that a page draws, in the coordinates of its text."""

from dataclasses import dataclass, field
from itertools import pairwise, repeat
from typing import NamedTuple

from pypdfium2 import raw

from aget.documents.pdf import calls
from aget.documents.pdf.calls import Box, Handle, Matrix
from aget.documents.pdf.objects import Graphic, around, is_glyph, product

PAPER = 253  # A fill this light shows no edge.
# More than these is a map or a plot.
MAX_SEGMENTS = 20_000
MAX_RULES = 500
MAX_CURVE_SEGMENTS = 60  # The start of an illustration is enough to show that it is one.
# In points:
MAX_THICKNESS = 3.5
SNAP = 2.5
MIN_LENGTH = 5
MIN_SLANT = 12  # Less is a rounded corner or an icon.

Point = tuple[float, float]

_TO_TEXT: list[Matrix] = [(1, 0, 0, -1, 0, 0), (0, 1, 1, 0, 0, 0), (-1, 0, 0, 1, 0, 0), (0, -1, -1, 0, 0, 0)]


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


def turned(box: Box, turns: int) -> Box:
    """A box of the page as left, top, right and bottom, for text that runs in that direction."""
    left, bottom, right, top = box
    if turns == 0:
        return left, -top, right, -bottom
    if turns == 1:
        return bottom, left, top, right
    return (-right, bottom, -left, top) if turns == 2 else (-top, -right, -bottom, -left)


class Tracing:
    """The lines of a page, in the pieces that it draws."""

    def __init__(self, shapes: list[Graphic], turns: int) -> None:
        self.pieces = Drawing()
        self._segments_left = MAX_SEGMENTS
        for shape in shapes:
            kind, handle, _, box, frame = shape
            if kind == raw.FPDF_PAGEOBJ_SHADING or self._add_if_thin(*turned(box, turns)):
                continue
            if kind == raw.FPDF_PAGEOBJ_PATH and not is_glyph(shape):
                self._path(handle, product(product(calls.matrix_of(handle), frame.matrix), _TO_TEXT[turns]))

    def drawing(self, mirrored: bool) -> Drawing:
        across, down, shades = self.pieces.across, self.pieces.down, self.pieces.shades
        slants = self.pieces.slants[:MAX_RULES]
        if mirrored:
            across, shades = (
                [Rule(y, -end, -start) for y, start, end in rules] for rules in (across, shades)
            )
            down, slants = [rule._replace(at=-rule.at) for rule in down], [(-x, y) for x, y in slants]
        return Drawing(_joined(across), _joined(down), _joined(shades), slants)

    def _path(self, path: Handle, matrix: Matrix) -> None:
        count = calls.count_segments(path)
        if count > MAX_CURVE_SEGMENTS and _starts_curved(path):
            count = MAX_CURVE_SEGMENTS
        if count > self._segments_left:
            return
        self._segments_left -= count
        filled, stroked = calls.draw_mode(path)
        colour = calls.fill_colour(path) if filled else None
        is_tinted = colour and colour[3] and min(colour[:3]) < PAPER
        for points in _outlines(path, count, matrix):
            left, top, right, bottom = around(points)
            if self._add_if_thin(left, top, right, bottom):
                continue
            for (x0, y0), (x1, y1) in pairwise(points):
                width, height = abs(x1 - x0), abs(y1 - y0)
                if width > 1 and height > 1:
                    if width + height > 2 * MIN_SLANT:
                        self.pieces.slants.append(((x0 + x1) / 2, (y0 + y1) / 2))
                elif stroked:
                    self._add_if_thin(min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1))
            if is_tinted:
                self.pieces.shades += Rule(top, left, right), Rule(bottom, left, right)

    def _add_if_thin(self, left: float, top: float, right: float, bottom: float) -> bool:
        width, height = right - left, bottom - top
        if height <= MAX_THICKNESS and width > height:
            self.pieces.across.append(Rule(top + height / 2, left, right))
        elif width <= MAX_THICKNESS:
            self.pieces.down.append(Rule(left + width / 2, top, bottom))
        else:
            return False
        return True


def _starts_curved(path: Handle) -> bool:
    kinds = list(map(calls.segment_kind, map(calls.path_segment, repeat(path), range(MAX_CURVE_SEGMENTS))))
    return 2 * kinds.count(raw.FPDF_SEGMENT_BEZIERTO) > len(kinds)


def _outlines(path: Handle, count: int, matrix: Matrix) -> list[list[Point]]:
    outlines: list[list[Point]] = []
    a, b, c, d, e, f = matrix
    for segment in map(calls.path_segment, repeat(path), range(count)):
        x, y = calls.point_of(segment)
        if not outlines or calls.segment_kind(segment) == raw.FPDF_SEGMENT_MOVETO:
            outlines.append([])
        outlines[-1].append((a * x + c * y + e, b * x + d * y + f))
    return outlines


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
