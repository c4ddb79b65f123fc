"""The order in which a person reads the boxes on a slide, which is seldom the order in the file."""

from collections.abc import Hashable, Iterator
from itertools import pairwise
from typing import NamedTuple

_MAX_CUTS = 12
_MAX_COLUMNS = 24
# Boxes are often drawn larger than their text, so ever less of each counts until a gap shows.
_SHARES = (0.9, 0.6, 0.3)


class Bounds(NamedTuple):
    left: float
    top: float
    width: float
    height: float


class _SlideBox(NamedTuple):
    number: int
    box: Bounds
    look: Hashable


_Boxes = list[_SlideBox]


def reading_order(boxes: list[Bounds], looks: list[Hashable], from_right: bool = False) -> list[int]:
    """Indexes into `boxes`. Those that play the same part, such as two headings, have equal looks."""
    if from_right:
        boxes = [box._replace(left=-box.left - box.width) for box in boxes]
    items = [_SlideBox(number, box, looks[number]) for number, box in enumerate(boxes)]
    return [item.number for item in _ordered(list(_trimmed(items)), _MAX_CUTS)]


def _trimmed(items: _Boxes) -> Iterator[_SlideBox]:
    """A box whose far half runs under its neighbour ends where that begins."""
    for row in _split(items, _SHARES[-1], across=False):
        row.sort(key=lambda item: item.box.left)
        for item, neighbour in pairwise(row):
            room = neighbour.box.left - item.box.left
            is_under = item.box.width / 2 < room < item.box.width
            yield item._replace(box=item.box._replace(width=room)) if is_under else item
        yield row[-1]


def _ordered(items: _Boxes, cuts: int) -> _Boxes:
    for share in _SHARES if cuts and len(items) > 1 else ():
        parts = _sections(_split(items, share, across=False), share)
        if len(parts) == 1:
            parts = _split(items, share, across=True)
        if len(parts) > 1:
            return [item for part in parts for item in _ordered(part, cuts - 1)]
    return sorted(items, key=lambda item: (item.box.top, item.box.left, item.number))


def _split(items: _Boxes, share: float, across: bool) -> list[_Boxes]:
    """Columns if `across`, or else rows."""

    def span(item: _SlideBox) -> tuple[float, float]:
        box = item.box
        start, size = (box.left, box.width) if across else (box.top, box.height)
        return start, start + size * share

    parts: list[_Boxes] = []
    reach = 0.0
    for item in sorted(items, key=span):
        start, end = span(item)
        if not parts or start > reach:
            parts.append([])
            reach = end
        parts[-1].append(item)
        reach = max(reach, end)
    return parts


def _sections(rows: list[_Boxes], share: float) -> list[_Boxes]:
    """Joins the rows that are read down their columns, as a row of headings and the lists under them are."""
    rows = [sorted(row, key=lambda item: item.box.left) for row in rows]
    runs: list[list[_Boxes]] = []
    columns: _Boxes = []  # One item as wide as each column of the last run.
    for row in rows:
        joined = [_around(column) for column in _split(columns + row, share, across=True)]
        goes_on = max(len(columns), 2) <= len(joined) <= _MAX_COLUMNS and (len(columns) > 1 or len(row) == 1)
        if runs and goes_on and not _starts_again(runs[-1], row, is_last=row is rows[-1]):
            runs[-1].append(row)
            columns = joined
        else:
            runs.append([row])
            columns = [_around(column) for column in _split(row, share, across=True)]
    parts = []
    for run in runs:
        is_columns = any(len(row) > 1 for row in run) and not _is_table(run)
        parts += [[item for row in run for item in row]] if is_columns else run
    return parts


def _around(column: _Boxes) -> _SlideBox:
    left = min(item.box.left for item in column)
    right = max(item.box.left + item.box.width for item in column)
    return _SlideBox(0, Bounds(left, 0, right - left, 0), None)


def _starts_again(run: list[_Boxes], row: _Boxes, is_last: bool) -> bool:
    """Whether a row is like the first of its run, as the next row of cards is."""
    if not _are_alike(run[0], row):
        return False
    if len(run) == 1 and is_last and _is_even(row):
        # Nothing tells the boxes apart, so the nearer ones belong together.
        above, first, second = run[0][0].box, row[0].box, row[1].box
        return first.top - above.top - above.height >= (second.left - first.left - first.width) / 2
    return True


def _is_table(run: list[_Boxes]) -> bool:
    """Whether rows of unlike cells repeat, as under the header of a table that is drawn with boxes."""
    return any(_are_alike(above, row) and not _is_even(row) for above, row in pairwise(run))


def _are_alike(above: _Boxes, row: _Boxes) -> bool:
    """Where a row begins with a label, what stands beside the label may differ."""
    if not len(above) == len(row) > 1:
        return False
    pairs = list(zip(above, row, strict=True))
    return all(
        a.look == b.look
        and _is_near(a.box.height, b.box.height)
        and abs(a.box.left - b.box.left) <= max(a.box.width, b.box.width) / 2
        for a, b in (pairs[:1] if row[0].box.width < 0.75 * row[1].box.width else pairs)
    )


def _is_even(row: _Boxes) -> bool:
    return all(a.look == b.look and _is_near(a.box.width, b.box.width) for a, b in pairwise(row))


def _is_near(a: float, b: float) -> bool:
    return abs(a - b) <= 0.25 * max(a, b)
