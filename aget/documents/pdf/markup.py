"""Writes blocks as HTML."""

import re
from collections.abc import Iterable, Iterator
from html import escape
from itertools import groupby, pairwise, product
from operator import itemgetter

from aget.documents.pdf.blocks import INDENT, MARKER, BlockKind, TextBlock
from aget.documents.pdf.direction import LEFT_TO_RIGHT, RIGHT_TO_LEFT, is_right_to_left
from aget.documents.pdf.grid import Table
from aget.documents.pdf.headings import levels_of
from aget.documents.pdf.hyphens import HYPHENS, Spellings
from aget.documents.pdf.text import SUPERSCRIPT_RISE, UNSPACED_SCRIPT, WORD_GAP, TextLine, Word, phrase_of

MAX_CODE_COLUMN = 400
MAX_LIST_DEPTH = 8
BLANK_LINE = 1.6  # times the smallest step between lines

_LEADER = re.compile(r"(?: ?\.){5,} ?")


# A text, the address that it links to, and whether it is raised and struck out.
_Piece = tuple[str, str | None, bool, bool]


class Writer:
    """Knows the whole document's heading sizes and spellings."""

    def __init__(self, blocks: list[TextBlock]) -> None:
        self._levels = levels_of([block for block in blocks if block.kind is BlockKind.HEADING])
        self._spellings = Spellings(line for block in blocks for line in block.lines)

    def write(self, blocks: list[TextBlock]) -> Iterator[str]:
        for kind, group in groupby(blocks, lambda block: block.kind):
            if kind is BlockKind.ITEM:
                yield "".join(self._list(group))
            else:
                yield from map(self._block, group)

    def _block(self, block: TextBlock) -> str:
        if block.table:
            return self._table(block.table)
        if block.kind is BlockKind.CODE:
            return f"<pre>{escape(_code(block.lines), quote=False)}</pre>"
        if block.kind is BlockKind.ROWS:
            return self._rows(block.lines)
        tag = f"h{self._levels[id(block)]}" if block.kind is BlockKind.HEADING else "p"
        return f"<{tag}>{self._inline(block.lines)}</{tag}>"

    def _list(self, items: Iterable[TextBlock]) -> Iterator[str]:
        opened: list[tuple[str, float, int]] = []  # Each list's tag, left edge and last number.
        for item in items:
            line = item.lines[0]
            marker = MARKER.fullmatch(line.words[0].text)
            tag, number = ("ol", int(marker["number"])) if marker and marker["number"] else ("ul", 0)
            while opened and line.left < opened[-1][1] - INDENT * line.size:
                yield f"</li></{opened.pop()[0]}>"
            start = f'<ol start="{number}">' if tag == "ol" else "<ul>"
            if opened and (line.left < opened[-1][1] + INDENT * line.size or len(opened) == MAX_LIST_DEPTH):
                last_tag, _, last_number = opened.pop()
                follows = last_tag == tag and (tag == "ul" or number == last_number + 1)
                start = "</li>" if follows else f"</li></{last_tag}>{start}"
            opened.append((tag, line.left, number))
            yield f"{start}<li>{self._inline(item.lines, skip=1)}"
        yield from (f"</li></{tag}>" for tag, _, _ in reversed(opened))

    def _rows(self, lines: list[TextLine]) -> str:
        return f"<p>{'<br>'.join(_LEADER.sub(' … ', self._inline([line])) for line in lines)}</p>"

    def _table(self, table: Table) -> str:
        height = max(cell.rows.stop for cell in table.cells)
        columns = range(max(cell.columns.stop for cell in table.cells))
        places = {place: cell for cell in table.cells for place in product(cell.rows, cell.columns)}
        step = -1 if _runs_against_page(table) else 1
        written = []
        for row in range(height):
            tag = "th" if row < table.header_rows else "td"
            written.append("<tr>")
            for column in columns[::step]:
                if not (cell := places.get((row, column))):
                    written.append(f"<{tag}></{tag}>")
                elif (row, column) == (cell.rows[0], cell.columns[::step][0]):
                    spans = (("colspan", len(cell.columns)), ("rowspan", len(cell.rows)))
                    attributes = "".join(f' {name}="{count}"' for name, count in spans if count > 1)
                    written.append(f"<{tag}{attributes}>{self._inline(cell.lines)}</{tag}>")
            written.append("</tr>")
        return f"<table>{''.join(written)}</table>"

    def _inline(self, lines: list[TextLine], skip: int = 0) -> str:
        pieces: list[_Piece] = []
        before: Word | None = None
        for line in lines:
            words, skip = line.words[skip:], 0
            if before and before.text[-1] in HYPHENS and len(before.text) > 1:
                if not before.monospaced and self._spellings.is_break(before.text, words[0].text):
                    pieces[-1] = (pieces[-1][0][:-1], *pieces[-1][1:])
            elif before and _is_spaced_at_break(before, words[0]):
                pieces.append(_space(before, words[0]))
            pieces += _pieces(words, line)
            before = words[-1]
        written = []
        for (url, raised, struck), group in groupby(pieces, itemgetter(1, 2, 3)):
            text = escape("".join([piece[0] for piece in group]).replace("\u00ad", ""), quote=False)
            text = f"<sup>{text}</sup>" if raised else text
            text = f"<del>{text}</del>" if struck else text
            written.append(f'<a href="{escape(url)}">{text}</a>' if url else text)
        return "".join(written)


def _pieces(words: list[Word], line: TextLine) -> list[_Piece]:
    size, raised_above = line.size, line.baseline - SUPERSCRIPT_RISE * line.size
    plain = [
        w.text
        for w in words
        if w.size >= size and not (w.url or w.struck) and (w.after_space or w is words[0])
    ]
    # Most lines are plain words with spaces between them, and are written whole.
    if len(plain) == len(words) and ((text := " ".join(plain)).isascii() or not UNSPACED_SCRIPT.search(text)):
        return [(text, None, False, False)]
    pieces: list[_Piece] = []
    before = None
    for word in words:
        if before and _is_spaced(before, word):
            pieces.append(_space(before, word))
        pieces.append((word.text, word.url, word.size < size and word.baseline < raised_above, word.struck))
        before = word
    return pieces


def _space(before: Word, word: Word) -> _Piece:
    return " ", word.url if word.url == before.url else None, False, word.struck and before.struck


def _is_spaced_at_break(before: Word, word: Word) -> bool:
    if word.url and word.url == before.url and before.text + word.text in word.url:
        return False
    return not (UNSPACED_SCRIPT.match(before.text[-1]) and UNSPACED_SCRIPT.match(word.text))


def _is_spaced(before: Word, word: Word) -> bool:
    if word.after_space and not UNSPACED_SCRIPT.match(word.text):
        return True
    return max(word.left - before.right, before.left - word.right) / word.size > WORD_GAP


def _runs_against_page(table: Table) -> bool:
    words = [word for phrase in table.phrases for word in phrase.words]
    text = "".join([word.text for word in words])
    if words[0].mirrored:
        return not RIGHT_TO_LEFT.search(text) and bool(LEFT_TO_RIGHT.search(text))
    return not text.isascii() and is_right_to_left([text])


def _code(lines: list[TextLine]) -> str:
    if lines[0].words[0].mirrored:
        lines = [TextLine([phrase_of([word.flipped() for word in line.words], 0)]) for line in lines]
    widths = sorted((word.right - word.left) / len(word.text) for line in lines for word in line.words)
    pitch = max(widths[len(widths) // 2], 1)
    margin = min(line.left for line in lines)
    steps = [b.baseline - a.baseline for a, b in pairwise(lines)]
    blank = BLANK_LINE * min([*steps, BLANK_LINE * lines[0].size])
    written = []
    for line, step in zip(lines, [0, *steps], strict=True):
        parts, position = ["\n" if step > blank else ""], margin
        for index, word in enumerate(line.words):
            text = f"~~{word.text}~~" if word.struck else word.text
            spaces = min(round((word.left - position) / pitch), MAX_CODE_COLUMN)
            parts += [" " * max(spaces, bool(index and word.after_space)), text]
            position = word.right
        written.append("".join(parts))
    return "\n".join(written)
