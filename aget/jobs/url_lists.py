"""Reads a list of pages as people keep it: lines, CSV, a Markdown list or table, or exported bookmarks."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable

from aget import urls
from aget.errors import usage_error
from aget.jobs.addresses import lacks_only_scheme

_BOOKMARKS = re.compile(r"\s*<!DOCTYPE NETSCAPE-Bookmark-file", re.IGNORECASE)
_BULLET = re.compile(r"(?:[-*+•]|\d+[.)])\s+(?:\[[ xX]\]\s+)?")
_MARKDOWN_LINK = re.compile(r"\]\(\s*<?(https?://(?:[^\s()<>]|\([^\s()]*\))+)", re.IGNORECASE)
_STARTS_WITH_LINK = re.compile(r"\[[^\]]*\]\(")
_BARE_URL = re.compile(r"""[<(\["'`“‘]?https?://\S+""", re.IGNORECASE)
_CLOSERS = {"<": ">", "(": ")", "[": "]", '"': '"', "'": "'", "`": "`", "“": "”", "‘": "’"}
_HEADING = re.compile(r"(?:\w+[ _])?(?:url|uri|link|href|address|page|site|website)e?s?:?", re.IGNORECASE)
_RULE = re.compile(r"[-:|=*_\s]+|```\w*\s*")
_DELIMITERS = "\t;,|"

Row = list[str]


def read(text: str, name: str) -> list[str]:
    """A line that names no page is kept, so that it fails in the manifest instead of vanishing."""
    if _BOOKMARKS.match(text):
        return _bookmarks(text)
    lines = [line.strip(" \xa0\ufeff") for line in re.split(r"\r\n?|\n", text)]
    lines = [line for line in lines if line.strip() and not _RULE.fullmatch(line) and not _is_comment(line)]
    if rows := _table(lines, name):
        return _url_column(rows, name)
    if len(lines) > 1 and _HEADING.fullmatch(_unwrapped(lines[0].strip())):
        del lines[0]
    return [url for line in lines for url in _urls_in(line.strip())]


def _is_comment(line: str) -> bool:
    return line.lstrip().startswith("#")


def _bookmarks(text: str) -> list[str]:
    from html.parser import HTMLParser

    found: list[str] = []

    # Each entry is left unclosed, which a parser that builds a tree would nest ever deeper.
    class Bookmarks(HTMLParser):
        def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
            if tag == "a" and urls.is_http(href := dict(attrs).get("href") or ""):
                found.append(href)

    Bookmarks().feed(text)
    return found


def _urls_in(line: str) -> list[str]:
    if urls.is_raw(line) or urls.is_file(line):
        return [line]
    if urls.is_http(line):
        return [re.split(r"\s#\s", line)[0].rstrip()]
    if links := _MARKDOWN_LINK.findall(line):
        return links
    if bullet := _BULLET.match(line):
        line = line[bullet.end() :]
        if bare := _BARE_URL.findall(line):
            return [_unwrapped(url.rstrip(",;:")) for url in bare]
    return [_unwrapped(line)]


def _unwrapped(text: str) -> str:
    closer = _CLOSERS.get(text[:1])
    return text[1 : text.rindex(closer)].strip() if closer and closer in text[1:] else text


def _table(lines: list[str], name: str) -> list[Row] | None:
    """The rows, if the lines show a delimiter to be one. Otherwise a comma is a part of its URL."""
    items = sum(bool(_BULLET.match(line) or _STARTS_WITH_LINK.match(line)) for line in lines)
    if items * 2 >= len(lines) or any(map(urls.is_raw, lines)):
        return None
    tables = []
    for delimiter in _DELIMITERS:
        if any(delimiter in line for line in lines):
            rows = _rows(lines, delimiter, name)
            if _shows_columns(rows, delimiter):
                tables.append(rows)
    return max(tables, key=_fit, default=None)


def _rows(lines: list[str], delimiter: str, name: str) -> list[Row]:
    try:
        rows = csv.reader(io.StringIO("\n".join(lines)), delimiter=delimiter)
        return [row for row in rows if any(map(str.strip, row))]
    except csv.Error:
        raise usage_error(f"{name} has a cell that is too long.", "Look for an unclosed quote.") from None


def _shows_columns(rows: list[Row], delimiter: str) -> bool:
    wide = [row for row in rows if len(row) > 1 and not urls.is_file(row[0])]
    if not any(_names_page(cell) for row in wide for cell in row):
        return False
    return delimiter == "\t" or any(map(_is_no_single_url, wide))


def _is_no_single_url(row: Row) -> bool:
    first, *rest = row
    if not (urls.is_http(first) or lacks_only_scheme(first)):
        return not _MARKDOWN_LINK.search(first) or "|" in first
    has_second_url = "?" not in first and any(map(urls.is_http, rest))
    return has_second_url or any(" " in cell for cell in rest)


def _fit(rows: list[Row]) -> tuple[int, int]:
    """The right delimiter leaves each URL alone in its cell, and gives the rows one width."""
    cells = (_cell_url(cell) for row in rows for cell in row)
    return sum(_names_page(cell) and not re.search(r"[\s;,|]", cell) for cell in cells), -len(
        {*map(len, rows)}
    )


def _cell_url(cell: str) -> str:
    link = _MARKDOWN_LINK.search(cell)
    return link[1] if link else _unwrapped(cell.strip())


def _names_page(cell: str) -> bool:
    return "://" in (url := _cell_url(cell)) or lacks_only_scheme(url)


def _url_column(rows: list[Row], name: str) -> list[str]:
    first = next(number for number, row in enumerate(rows) if any(map(_names_page, row)))
    body = [[_cell_url(cell) for cell in row] for row in rows[first:]]
    # A name such as Node.js looks like a site, so whole URLs decide where there are any.
    columns = _columns(body, urls.is_http) or _columns(body, _names_page)
    if len(columns) > 1:
        numbers = " and ".join(str(column + 1) for column in columns)
        raise usage_error(f"Columns {numbers} of {name} hold URLs.", "Keep only the column to fetch.")
    column = columns[0]
    width = len(rows[first - 1]) if first else Counter(map(len, rows)).most_common(1)[0][0]
    found = []
    for row in rows[first:]:
        url, following = (*row, "", "")[column : column + 2] if column < len(row) else ("", "")
        if len(row) > max(width, 2) and following and " " not in following:
            message = f"In {name}, it is unclear where the URL {urls.redacted(url)[:200]} ends."
            raise usage_error(message, "Put quotes around a cell that holds the delimiter.")
        found.append(_cell_url(url) or " ".join(row).strip())
    return found


def _columns(rows: list[Row], holds: Callable[[str], bool]) -> list[int]:
    return sorted({column for row in rows for column, cell in enumerate(row) if holds(cell)})
