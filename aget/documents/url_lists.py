"""Reads a list of pages as people keep it: lines, CSV, JSON, a workbook, Markdown or exported bookmarks."""

import re
import statistics
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

from w3lib.encoding import read_bom

from aget import urls
from aget.documents.data import json_values, rows
from aget.errors import AgetError, Reason, usage_error
from aget.extraction import charsets, input_types
from aget.jobs.addresses import lacks_only_scheme

_BOOKMARKS = re.compile(r"\s*<!DOCTYPE NETSCAPE-Bookmark-file", re.IGNORECASE)
_BULLET = re.compile(r"(?:[-*+–—>]\s+|[•◦▪‣·]\s*|\(?\d+[.)]\s+)(?:\[[ xX]\]\s+)?")
_MARKDOWN_LINK = re.compile(r"\]\(\s*<?(https?://(?:[^\s()<>]|\([^\s()]*\))+)", re.IGNORECASE)
_LINK_TEXT = re.compile(r"\[[^\[\]]*(?=\]\()")
_URL_IN_LINE = re.compile(
    r"""(?ix) "(https?://[^"]+)" | <(https?://[^<>]+)> | [“‘`](https?://[^“”‘’`]+)[”’`]
    | '(https?://[^\s"]+?)'(?![\w%]) | (?P<bare>https?://[^\s"<>]+)"""
)
_CLOSERS = {"<": ">", "(": ")", "[": "]", '"': '"', "'": "'", "`": "`", "“": "”", "‘": "’"}
_HEADING = re.compile(r"(?:\w+[ _])?(?:url|uri|link|href|address|page|site|website)e?s?:?", re.IGNORECASE)
# A rule, a fence, a bracket of a list, Excel's `sep=` line, or a comment. "#1," starts a row.
_NO_ENTRY = re.compile(r"""[-:|=*_\s\[\]{},;]*|```\w*\s*|"?sep=."?|\s*#(?!\d*[,;\t]).*""")
_NOTE = re.compile(r"\s\s|\t| (?:[-–—#|:→]+|//|<-+|[-=]+>)(?: |$)| [#(\[]")
_JOINED_URLS = re.compile(r"[,;|](?=https?://)", re.IGNORECASE)
_FILE_ENDING = re.compile(r"[^/]\.[a-zA-Z][a-zA-Z\d]{1,4}$")
_DELIMITERS = "\t;,|"

Row = list[str]
Key = TypeVar("Key", int, str)


def read(data: bytes, name: str) -> list[str]:
    """An entry that names no page is kept, so that it fails in the manifest instead of vanishing."""
    try:
        kind = input_types.recognise(None, data)
    except AgetError:
        kind = None
    if kind is input_types.OFFICE:
        return _in_workbook(data, name)
    if not (kind and kind.is_text):
        raise _no_list(name)
    text = charsets.decode(None, data)
    found = _in_text(text, name)
    # A guess at the encoding will do for the notes, but not for an address.
    if (
        not read_bom(data)[0]
        and text.encode() != data
        and (url := next((u for u in found if not u.isascii() and _names_page(u)), None))
    ):
        raise usage_error(
            f"{name} is not UTF-8, so the letters of {_shown(url)} are unclear.", "Save it as UTF-8."
        )
    return found


def _no_list(name: str) -> AgetError:
    return usage_error(f"{name} is neither text nor a whole workbook.", "Save it as UTF-8 text, CSV or XLSX.")


def _in_workbook(data: bytes, name: str) -> list[str]:
    from aget.documents.office.workbooks.reading import rows_of

    try:
        sheets = rows_of(data)
    except AgetError as error:
        raise _no_list(name) if error.kind is Reason.DAMAGED_FILE else error from None
    if not sheets:
        raise _no_list(name)
    return [url for table in sheets for url in _url_column(table, name)]


def _in_text(text: str, name: str) -> list[str]:
    if _BOOKMARKS.match(text):
        return _bookmarks(text)
    is_bracketed = text.lstrip().startswith(("[", "{"))
    if is_bracketed and (data := json_values.JsonData.parse(text)):
        return _in_json(data.value, name)
    every = (line.strip(" \xa0\ufeff\u200b\x1a") for line in re.split(r"\r\n?|\n", text))
    lines = [line for line in every if not _NO_ENTRY.fullmatch(line)]
    if not re.match(r"""\s*[\[{]\s*["'{]""", text) and (table := _table(lines, name)):
        return _url_column(table, name)
    if len(lines) > 1 and _HEADING.fullmatch(_unwrapped(lines[0].strip("\t,;"))):
        del lines[0]
    return [url for line in lines for url in _urls_in(line.strip(), name)]


def _shown(text: str) -> str:
    return repr(" ".join(map(urls.redacted, text.split(" ")))[:200])


def _unclear(line: str, name: str) -> AgetError:
    return usage_error(
        f"In {name}, it is unclear where the URL ends in {_shown(line)}.",
        "Put double quotes around the URL.",
    )


def _in_json(value: Any, name: str) -> list[str]:
    if isinstance(value, dict):
        lists = {key: inner for key, inner in value.items() if isinstance(inner, list)}
        holders = [
            key for key, inner in value.items() if any(urls.is_http(text) for _, text in _strings(inner))
        ]
        keys = holders or list(lists)
        value = lists[keys[0]] if len(keys) == 1 and keys[0] in lists else [value]
    records = [dict(_strings(item)) for item in value]
    key = _url_key(records, lambda keys: f"The keys {' and '.join(map(json_values.shown, keys))} of {name}")
    return [
        record.get(key or "", "").strip() or json_values.dump(item)
        for item, record in zip(value, records, strict=True)
    ]


def _strings(value: Any, pointer: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(value, str):
        yield pointer, value
    for key, inner in json_values.children(value):
        yield from _strings(inner, json_values.below(pointer, key))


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


def _urls_in(line: str, name: str) -> list[str]:
    if urls.is_raw(line) or urls.is_file(line):
        return [line]
    bullet = _BULLET.match(line)
    line = line[bullet.end() if bullet else 0 :].strip(",; ")
    line = line if "?" in line else _JOINED_URLS.sub(" ", line)
    first = line.split(maxsplit=1)[0] if line else ""
    if not urls.is_http(line):
        # A label such as "Node.js" only looks like a site.
        is_address = lacks_only_scheme(first.rstrip(",;")) and ("/" in first or "://" not in line)
        return _urls_in_cell(line) if is_address else _urls_in_prose(line) or [_unwrapped(line)]
    found = _urls_in_cell(re.split(r"\s#\s", line)[0].rstrip())
    if len(found[0].split()) == 1 or _FILE_ENDING.search(found[0]):
        return found
    if not bullet or "/wiki/" in first:
        raise _unclear(line, name)
    return [first]


def _ends_before_note(url: str, rest: str) -> bool:
    """Otherwise the space may be a part of the address, as in a file's name or a wiki's title."""
    if url.endswith((",", ";")):
        return True
    if "/" not in url.split("//", 1)[-1] or url.endswith("/") or _FILE_ENDING.search(url):
        return urls.is_http(url) or bool(_NOTE.match(rest))
    if re.fullmatch(r"(?: [^\s/]+){1,8}", rest) and re.search(
        r"(?i)\.(?:pdf|html?|docx?|xlsx?|pptx?|csv|txt)$", rest
    ):
        return False
    return bool(_NOTE.match(rest)) and not ("/wiki/" in url and rest.startswith(" ("))


def _urls_in_prose(text: str) -> list[str]:
    found = []
    for match in _URL_IN_LINE.finditer(_MARKDOWN_LINK.sub(r" <\1> ", _LINK_TEXT.sub("", text))):
        url = match[match.lastindex or 0]
        if match["bare"]:
            url = url.rstrip(".,;:!*")
            for opener, closer in ("()", "[]"):
                url = url.removesuffix(closer) if url.count(closer) > url.count(opener) else url
        found.append(url.replace("&amp;", "&") if match.string.endswith("href=", 0, match.start()) else url)
    return found


def _unwrapped(text: str) -> str:
    closer = _CLOSERS.get(text[:1])
    return text[1 : text.rindex(closer)].strip() if closer and closer in text[1:] else text


def _table(lines: list[str], name: str) -> list[Row] | None:
    """The rows, if the lines show a delimiter to be one. Otherwise a comma is a part of its URL."""
    items = sum(bool(_BULLET.match(line) or _LINK_TEXT.match(line)) for line in lines)
    if items * 2 >= len(lines) or any(map(urls.is_raw, lines)):
        return None
    text = "\n".join(lines)
    tables = {mark: list(rows.read(text, mark)) for mark in _DELIMITERS if mark in text}
    spaced = {mark: _before_a_space(lines, mark) for mark in tables}
    if shown := [table for mark, table in tables.items() if _shows_columns(table, mark, text, spaced[mark])]:
        return max(shown, key=_fit)
    # What is left are lines such as `https://example.com/a,12`, each of which could be one URL.
    is_csv = name.lower().endswith(".csv")
    for mark, table in tables.items():
        wide = [row for row in table if any(row[1:]) and row[0] not in spaced[mark] and _names_page(row[0])]
        with_values = [row for row in wide if " " not in row[0] and not _may_go_on(row)]
        is_even = len(wide) == len(table) and len({*map(len, table)}) == 1
        if is_csv and with_values and is_even:
            return table
        may_be_rows = with_values or (wide if is_csv and mark == "," else [])
        if may_be_rows and (is_csv or (is_even and len(table) > 1)):
            raise _unclear(mark.join(may_be_rows[0]), name)
    return None


def _before_a_space(lines: list[str], delimiter: str) -> set[str]:
    """The first cells whose delimiter a space follows. That is how a note begins, and it ends any URL."""
    parts = (line.partition(delimiter) for line in lines)
    return {first.strip() for first, _, rest in parts if rest.startswith(" ")}


def _shows_columns(table: list[Row], delimiter: str, text: str, spaced: set[str]) -> bool:
    wide = [row for row in table if len(row) > 1 and not urls.is_file(row[0])]
    if not any(_names_page(cell) for row in wide for cell in row):
        return False
    top = table[0]
    has_header = len(top) > 1 and not any("://" in cell or _names_page(cell) for cell in top)
    is_quoted = f'{wide[0][0]}"{delimiter}' in text and any(wide[0][1:])
    if delimiter == "\t" or has_header or is_quoted:
        return True
    # A few lines with a note or a stray comma do not make a table of the others.
    return 2 * len(wide) > len(table) and any(_is_no_single_url(row, spaced) for row in wide)


def _is_no_single_url(row: Row, spaced: set[str]) -> bool:
    first, *rest = row
    if not (urls.is_http(first) or lacks_only_scheme(first)):
        return "://" not in first
    if " " in first or first in spaced:
        return False
    has_second_url = "?" not in first and any(map(urls.is_http, rest))
    return has_second_url or any(" " in cell and not _NOTE.search(cell) for cell in rest)


def _may_go_on(row: Row) -> bool:
    """Whether the cells after a URL look like more of it, as in `/@51.5,-0.1` or `;jsessionid=1`."""
    is_in_value = re.search(r"[@=][^/]*$", row[0])
    return bool(is_in_value) or any(re.search(r"[=&]|/\D|\.html?$", cell) for cell in row[1:])


def _fit(table: list[Row]) -> tuple[int, int]:
    """The right delimiter leaves each URL alone in its cell, and gives the rows one width."""
    cells = (_cell_url(cell) for row in table for cell in row)
    alone = sum(_names_page(cell) and not re.search(r"[\s;,|]", cell) for cell in cells)
    return alone, -len({*map(len, table)})


def _cell_url(cell: str) -> str:
    link = _MARKDOWN_LINK.search(cell)
    return link[1] if link else _unwrapped(cell.strip())


def _names_page(cell: str) -> bool:
    return bool(re.match(r"\w+://", url := _cell_url(cell))) or lacks_only_scheme(url)


def _url_column(table: list[Row], name: str) -> list[str]:
    cells = [dict(enumerate(map(_cell_url, row))) for row in table]
    column = _url_key(cells, lambda keys: f"Columns {' and '.join(str(key + 1) for key in keys)} of {name}")
    if column is None:
        return []
    first = next(
        n for n, row in enumerate(cells) if _names_page(row.get(column, "")) or "://" in "".join(table[n])
    )
    width = len(table[first - 1]) if first else 0
    width = width if width > 1 else min(statistics.multimode(map(len, table[first:])))
    is_ragged = any(len(row) == 1 and _names_page(row[0]) for row in table[first:])
    found = []
    for row, named in zip(table[first:], cells[first:], strict=True):
        url, following = named.get(column, ""), named.get(column + 1, "")
        is_too_wide = len(row) > max(width, 2) and any(row[width:])
        if following and " " not in following and (is_too_wide or (is_ragged and _may_go_on(row[column:]))):
            raise _unclear(",".join(row[column:]), name)
        if _names_page(url):
            found += _urls_in_cell(url)
        else:
            found += _urls_in_prose(" ".join(row)) or [url or " ".join(row).strip()]
    return found


def _urls_in_cell(cell: str) -> list[str]:
    """A cell's ends are known, so a space is a part of its URL unless a note or another URL follows."""
    first = cell.split(maxsplit=1)[0]
    rest = cell[len(first) :]
    others = _urls_in_prose(rest)
    return [first.rstrip(",;"), *others] if others or (rest and _ends_before_note(first, rest)) else [cell]


def _url_key(records: Sequence[Mapping[Key, str]], naming: Callable[[list[Key]], str]) -> Key | None:
    """The one column or key that holds the URLs."""
    # A name such as Node.js looks like a site, so whole URLs decide where there are any.
    for holds in (urls.is_http, _names_page):
        keys = sorted({key for record in records for key, text in record.items() if holds(text)})
        if len(keys) > 1:
            raise usage_error(f"{naming(keys[:5])} hold URLs.", "Keep only the one to fetch.")
        if keys:
            return keys[0]
    return None
