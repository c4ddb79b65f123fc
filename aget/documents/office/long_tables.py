"""Writes a long table in slices, since a tree of a million cells would take a gigabyte."""

import re
from collections.abc import Iterable, Iterator
from itertools import accumulate

from aget.extraction.document import Document
from aget.html.writers.writing import write_whole
from aget.jobs.content import ContentOptions

SLICE_CHARS = 200_000

_START, _END = "<!--rows-->", "<!--/rows-->"
# Noncharacters that fill a row, to show where in the output other rows belong.
_FIRST, _LAST = "\ufdd8", "\ufdd9"
_NO_MARKS = dict.fromkeys(map(ord, _FIRST + _LAST))
# What the Markdown writer might escape, or change in any other way.
_SPECIAL = re.compile(r"[\\`<&~\]*]|_(?<!\w_)|  ")


def table(header: list[str], rows: Iterable[list[str]]) -> str:
    """From the HTML of each cell. A row is one line."""
    body = "".join(f"<tr><td>{'</td><td>'.join(row)}</td></tr>\n" for row in rows)
    start, end = (_START, _END) if len(body) > SLICE_CHARS else ("", "")
    return f"<table><tr><th>{'</th><th>'.join(header)}</th></tr>\n{start}{body}{end}</table>"


def write(markup: str, base_url: str, options: ContentOptions) -> Document:
    """As `write_whole`."""
    if _START in markup and (_FIRST in markup or _LAST in markup):
        markup = markup.translate(_NO_MARKS)
    parts = re.split(f"{_START}|{_END}", markup)
    # The rows of a workbook that is embedded in a cell, a list or a quote have no lines of their own.
    if len(parts) == 1 or any(depth != 1 for depth in accumulate(map(_opened, parts[:-1:2]))):
        return write_whole(markup, base_url, options)
    bodies = parts[1::2]
    parts[1::2] = (_marked("", body) for body in bodies)
    document = write_whole("".join(parts), base_url, options)
    pieces, rest = [], document.content
    for body in bodies:
        before, _, rest = _around_marks(rest)
        pieces.append(before)
        pieces += (_written(rows, options) for rows in _slices(body))
        pieces[-1] = pieces[-1].rstrip(" \n") + "\n"
    document.content = "".join([*pieces, rest]).rstrip()
    return document


def _opened(markup: str) -> int:
    return sum(markup.count(f"<{tag}>") - markup.count(f"</{tag}>") for tag in ("table", "li", "blockquote"))


def _marked(rows: str, sample: str) -> str:
    width = sample.count("<td>", 0, sample.find("\n"))
    return rows.join(f"<tr>{f'<td>{mark}</td>' * width}</tr>\n" for mark in (_FIRST, _LAST))


def _around_marks(text: str) -> tuple[str, str, str]:
    """The lines before, between and after the first two marked rows."""
    first, last = text.find(_FIRST), text.find(_LAST)
    following = text.find(_FIRST, last)
    end = text.find("\n", text.rfind(_LAST, 0, None if following < 0 else following))
    between = text[text.find("\n", text.rfind(_FIRST, 0, last)) + 1 : text.rfind("\n", 0, last) + 1]
    return text[: text.rfind("\n", 0, first) + 1], between.lstrip("\n"), "" if end < 0 else text[end + 1 :]


def _slices(body: str) -> Iterator[str]:
    start = 0
    while start < len(body):
        end = body.find("\n", start + SLICE_CHARS) + 1 or len(body)
        yield body[start:end]
        start = end


def _written(rows: str, options: ContentOptions) -> str:
    backend = options.backend
    is_usual = options.content_format == "markdown" and not (
        options.markdown_converter or backend.bypass_tables or backend.ignore_tables
    )
    if not is_usual or "</td><td>" not in rows:
        return _by_tree(rows, options)
    # Most cells need no escape, and are written ten times faster without a tree.
    grid = [line[len("<tr><td>") : -len("</td></tr>")].split("</td><td>") for line in rows.split("\n")[:-1]]
    special = {cell for row in grid if _is_special("/".join(row)) for cell in row if _is_special(cell)}
    lines = (
        _by_tree("".join(f"<tr><td>{cell}</td><td>.</td></tr>\n" for cell in special), options)
        if special
        else ""
    )
    texts = {
        cell: line[len("| ") : -len(" | . |")] for cell, line in zip(special, lines.split("\n"), strict=False)
    }
    return "".join(f"| {' | '.join(map(texts.get, row, row))} |\n" for row in grid)


def _is_special(text: str) -> bool:
    return "|" in text or not text.isprintable() or bool(_SPECIAL.search(text))


def _by_tree(rows: str, options: ContentOptions) -> str:
    markup = f"<table><tr><th>.</th></tr>\n{_marked(rows, rows)}</table>"
    return _around_marks(write_whole(markup, "", options).content)[1]
