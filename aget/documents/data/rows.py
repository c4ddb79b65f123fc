"""CSV and its kin as a header and rows."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import accumulate, islice
from typing import Self

from aget.documents.data.base import Data, DataTable
from aget.extraction import literal
from aget.limits import MAX_BODY_BYTES

SAMPLE_CHARS, SAMPLE_ROWS = 200_000, 100
# Text that is not declared to be rows must show this many, all of one width.
MIN_ROWS = 3
MAX_HEADER_WORDS = 6
# One very wide row would otherwise multiply the size of all the others.
MAX_PADDED_CELLS = 1_000_000

_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?\r?\n')
_MARKDOWN_RULE = re.compile(r"^\| :?---", re.MULTILINE)
_NUMBER = re.compile(r"[-+]?[\d.,]+")


class Rows(Data):
    has_prose = False

    def __init__(self, notes: list[str], headers: list[str], rows: list[list[str]]) -> None:
        self.notes = notes
        """The lines above the header, such as a title."""
        self.headers, self.rows = headers, rows

    @classmethod
    def parse(cls, text: str, is_declared: bool) -> Self | None:
        if _MARKDOWN_RULE.search(text, 0, SAMPLE_CHARS):  # A workbook that was served as CSV.
            return None
        csv.field_size_limit(MAX_BODY_BYTES)
        stated = _SEPARATOR_LINE.match(text)
        text = text[stated.end() :] if stated else text
        try:
            candidates = stated[1] if stated else "\t;,|" if is_declared else "\t;,"
            samples = {
                mark: list(islice(_read(text[:SAMPLE_CHARS], mark), SAMPLE_ROWS)) for mark in candidates
            }
            delimiter = max(samples, key=lambda mark: _fit(samples[mark]))
            sample = samples[delimiter]
            if not sample or not (is_declared or stated or _looks_like_rows(sample, text)):
                return None
            rows = list(_read(text, delimiter if stated or _fit(sample)[0] else ","))
        except (csv.Error, ValueError):
            return None
        top = _header_row(sample)
        notes = [" ".join(filter(None, row)) for row in rows[:top]]
        width = max(map(_filled_width, rows := rows[top:]))
        if width * len(rows) > len(text) + MAX_PADDED_CELLS:
            return None
        headers, *body = (row[:width] + [""] * (width - len(row)) for row in rows)
        if _is_stacked(headers, body):
            spans: Iterator[str] = accumulate(headers, lambda left, cell: cell or left)
            headers = [f"{span} {name}".strip() for span, name in zip(spans, body.pop(0), strict=True)]
        return cls(notes, headers, body)

    def markdown(self) -> str:
        return "\n\n".join([*map(literal.text, self.notes), table(self.headers, self.rows)])

    def tables(self) -> Iterator[DataTable]:
        yield DataTable(self.headers, self.rows)


def table(headers: list[str], rows: Iterable[list[str]]) -> str:
    return "\n".join([line(headers), "|" + " --- |" * len(headers), *map(line, rows)])


def line(cells: Iterable[str]) -> str:
    written = (c if c.isalnum() else "<br>".join(map(literal.text, c.splitlines())) for c in cells)
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in written) + " |"


def _read(text: str, delimiter: str) -> Iterator[list[str]]:
    rows = csv.reader(
        io.StringIO(text.rstrip("\x1a"), newline=None), delimiter=delimiter, skipinitialspace=True
    )
    return (cells for row in rows if any(cells := [cell.strip() for cell in row]))


def _fit(sample: list[list[str]]) -> tuple[float, int]:
    """The share of rows that have the usual width, and that width. `csv.Sniffer` fails on a title line."""
    width, count = max(Counter(map(len, sample)).items(), key=lambda each: each[::-1], default=(0, 0))
    return (count / len(sample), width) if width > 1 else (0, 0)


def _filled_width(row: list[str]) -> int:
    return next(width for width in range(len(row), 0, -1) if row[width - 1])


def _header_row(sample: list[list[str]]) -> int:
    """A title or comment above the header is one cell, or is shorter than the rows and ends no column."""
    width = _fit(sample)[1]

    def is_note(row: list[str]) -> bool:
        is_alone = _filled_width(row) == 1 and (width > 2 or len(row) < width)
        return is_alone or (len(row) != width and (row[0].startswith("#") or 2 * len(row) <= width))

    return next((number for number, row in enumerate(sample) if not is_note(row)), 0) if width else 0


def _is_stacked(headers: list[str], body: list[list[str]]) -> bool:
    """A spreadsheet writes a heading that spans columns into the first, and their own names below it."""
    below = body[1:SAMPLE_ROWS]
    if all(headers[1:]) or not below or not all(body[0][1:]) or any(map(_NUMBER.fullmatch, body[0])):
        return False
    columns = (list(filter(None, column)) for column in zip(*below, strict=True))
    return any(cells and all(map(_NUMBER.fullmatch, cells)) for cells in columns)


def _looks_like_rows(sample: list[list[str]], text: str) -> bool:
    """Prose and code have commas too, but neither one width nor a line of short names on top."""
    rows = sample[: -1 if len(text) > SAMPLE_CHARS else None]
    if len(rows) < MIN_ROWS or _fit(rows)[0] < 1 or text.startswith(("#", "|", "- ")):
        return False
    names = rows[0]
    are_names = all(len(name.split()) <= MAX_HEADER_WORDS for name in names) and all(names[1:])
    has_numbers = any(_NUMBER.fullmatch(cell) for cell in rows[1])
    is_spaced = ", " in text.partition("\n")[0]
    return are_names and (has_numbers or not is_spaced)
