"""A table's cells, and what all ways of finding a table share."""

import re
from bisect import bisect_left
from dataclasses import dataclass
from itertools import pairwise

from aget.documents.pdf.drawing import Area, Drawing
from aget.documents.pdf.text import Phrase, TextLine, lines_of, phrase_of

MAX_HEADER_ROWS = 4
MIN_SLANTS_OF_CHART = 4
MIDDLE = 0.3  # ems above the baseline

LIST_MARK = re.compile(r"[^\w\s]|[\ue000-\uf8ffo]|[(\[]?(?:\d{1,3}|[a-zA-Z]|[ivx]{1,4})[.)\]]")
_FIGURE = re.compile(r"[^\w]*\d[\d\W]*")


@dataclass
class Cell:
    rows: range
    columns: range
    phrases: list[Phrase]

    @property
    def lines(self) -> list[TextLine]:
        return lines_of(self.phrases) if len(self.phrases) > 1 else [TextLine(self.phrases)]


@dataclass
class Table:
    """Only cells with text are listed, and they do not overlap."""

    cells: list[Cell]
    header_rows: int

    @property
    def phrases(self) -> list[Phrase]:
        return [phrase for cell in self.cells for phrase in cell.phrases]

    def leaves(self, phrases: list[Phrase]) -> list[Phrase]:
        """Those of the phrases that are not in the table."""
        taken = {id(word) for phrase in self.phrases for word in phrase.words}
        return [phrase for phrase in phrases if id(phrase.words[0]) not in taken]


def table_of(cells: list[Cell]) -> Table:
    """Drops the rows and columns in which no cell begins, and finds where the header ends."""
    rows, columns = sorted({c.rows.start for c in cells}), sorted({c.columns.start for c in cells})

    def among(starts: list[int], span: range) -> range:
        return range(bisect_left(starts, span.start), bisect_left(starts, span.stop))

    cells = [Cell(among(rows, cell.rows), among(columns, cell.columns), cell.phrases) for cell in cells]
    depth = 1
    while depth < min(MAX_HEADER_ROWS, len(rows) - 1) and _is_subdivided(cells, depth):
        depth += 1
    return Table(cells, depth)


def _is_subdivided(cells: list[Cell], row: int) -> bool:
    """Whether the row names the parts of a heading above it."""
    below = [cell for cell in cells if cell.rows.start == row]
    if len({cell.lines[0].bold for cell in below}) > 1:  # The labels and values of a form.
        return False
    return any(
        sum(cell.columns.start in above.columns for cell in below) > 1
        for above in cells
        if above.rows.stop == row and len(above.columns) > 1
    )


def middle(text: Phrase | TextLine) -> float:
    return text.baseline - MIDDLE * text.size


def within(area: Area, phrases: list[Phrase]) -> list[Phrase]:
    """The phrases whose middles lie in the area."""
    left, top, right, bottom = area
    return [
        p
        for p in phrases
        if top <= p.baseline - MIDDLE * p.size <= bottom and left <= (p.left + p.right) / 2 <= right
    ]


def text_of(phrases: list[Phrase]) -> str:
    return " ".join([word.text for phrase in phrases for word in phrase.words])


def is_figure(phrases: list[Phrase]) -> bool:
    return bool(_FIGURE.fullmatch(text_of(phrases)))


def is_chart(area: Area, drawing: Drawing) -> bool:
    return sum(area.holds(*point) for point in drawing.slants) >= MIN_SLANTS_OF_CHART


def split(phrase: Phrase, edges: list[float], min_gap: float = 0) -> list[Phrase]:
    """The phrase, cut where an edge passes between two words that are `min_gap` ems apart."""
    runs = [[phrase.words[0]]]
    for before, word in pairwise(phrase.words):
        sides = (bisect_left(edges, (part.left + part.right) / 2) for part in (before, word))
        if len(set(sides)) > 1 and word.left - before.right >= min_gap * word.size:
            runs.append([])
        runs[-1].append(word)
    return [phrase_of(run, phrase.drawn) for run in runs] if runs[1:] else [phrase]
