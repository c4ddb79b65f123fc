"""Writes the model of an office file as HTML."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from html import escape
from itertools import groupby

from aget.documents.office import symbols
from aget.documents.office.model import (
    Anchor,
    Block,
    Comment,
    Font,
    Formula,
    Html,
    Image,
    Inline,
    Item,
    Note,
    OfficeCell,
    OfficeDocument,
    OfficeTable,
    Paragraph,
    Quote,
    TextRun,
    Unread,
)

_TAGS = {"code": "code", "raised": "sup", "lowered": "sub", "struck": "del", "italic": "em", "bold": "strong"}
_PLAIN = Font()
_COUNTED = re.compile(r"([1-9][0-9]{0,8})\.")
_PAGE_NUMBER = re.compile(r"\W*+(?:page\W*+)?\d{0,3}\s*+(?:(?:/|of)\W*+\d{0,4})?\W*+", re.IGNORECASE)
_SOFT_HYPHEN, _NO_BREAK_HYPHEN = "\xad", "\u2011"


class OfficeWriter:
    def __init__(self) -> None:
        self._notes: list[Note] = []
        self._numbers: dict[int, int] = {}  # By a note's identity, since text may refer to it twice.
        self._unread: Counter[str] = Counter()

    def write(self, document: OfficeDocument) -> tuple[str, list[str]]:
        """The body's HTML, and warnings."""
        parts = [self.blocks(document.blocks)]
        for name, margins in (("header", document.headers), ("footer", document.footers)):
            # They often hold a file's number, or "Confidential". A page number alone says nothing.
            lines = (
                self._line(blocks) for blocks in margins if not _PAGE_NUMBER.fullmatch(plain_text(blocks))
            )
            parts += (f"<p>Page {name}: {line}</p>" for line in dict.fromkeys(lines))
        for number, note in enumerate(self._notes, 1):  # A note may add to the list.
            parts.append(_labelled(f"[{number}]", self.blocks(note.blocks)))
        warnings = list(document.warnings)
        if self._unread:
            counts = ", ".join(f"{what} ({count})" for what, count in self._unread.items())
            warnings.append(f"Some of the file could not be read, and is marked where it stands: {counts}.")
        return "".join(parts), warnings

    def blocks(self, blocks: Iterable[Block]) -> str:
        parts: list[str] = []
        for kind, group in groupby(filter(is_shown, blocks), _kind_of):
            if kind == "block":
                parts += map(self._block, group)
                continue
            paragraphs = [block for block in group if isinstance(block, Paragraph)]
            if kind == "list":
                parts.append(self._list(paragraphs))
            elif kind == "quote":
                parts.append(f"<blockquote>{''.join(map(self._block, paragraphs))}</blockquote>")
            else:
                code = "\n".join(_text_of(each.inlines) for each in paragraphs).strip("\n")
                parts.append(code and f"<pre><code>{escape(code)}</code></pre>")
        return "".join(parts)

    def inlines(self, inlines: Iterable[Inline]) -> str:
        parts = []
        for link, group in groupby(
            _visible(inlines), lambda each: isinstance(each, TextRun | Image) and each.link
        ):
            markup = "".join(map(self._inline, _joined(group)))
            parts.append(f'<a href="{escape(link)}">{markup}</a>' if link and markup else markup)
        return "".join(parts)

    def _block(self, block: Block) -> str:
        match block:
            case Paragraph(inlines, heading, item) if heading:
                label = f"{escape(item.label)} " if item and item.label else ""
                names = [each.name for each in inlines if isinstance(each, Anchor)]
                first = [Anchor(name) for name in names[:1]]
                text = self.inlines(_unstressed(each) for each in inlines if each not in first)
                tag, name = f"h{min(heading, 6)}", f' id="{escape(names[0])}"' if names else ""
                return f"<{tag}{name}>{label}{text}</{tag}>"
            case Paragraph(inlines):
                return f"<p>{self.inlines(inlines)}</p>"
            case OfficeTable():
                return self._table(block)
            case Quote(blocks, label):
                inner = self.blocks(blocks)
                return inner and f"<blockquote>{_labelled(escape(label), inner)}</blockquote>"
            case Html(markup):
                return markup

    def _list(self, paragraphs: Sequence[Paragraph]) -> str:
        parts: list[str] = []
        lists: list[tuple[int, int]] = []  # Of each open list: its level, and its next number or 0.

        def close() -> None:
            parts.append("</li></ol>" if lists.pop()[1] else "</li></ul>")

        for paragraph in paragraphs:
            (level, label), text = paragraph.item or Item(), self.inlines(paragraph.inlines)
            while lists and lists[-1][0] > level:
                close()
            if label is None:
                parts.append(f"<p>{text}</p>")
                continue
            number = int(found[1]) if (found := _COUNTED.fullmatch(label)) else 0
            if lists and lists[-1][0] == level and lists[-1][1] != number:
                close()
            if lists and lists[-1][0] == level:
                lists.pop()
                parts.append("</li>")
            else:
                parts.append(f'<ol start="{number}">' if number else "<ul>")
            lists.append((level, number and number + 1))
            # Text refers to "clause 2.1" or "(b)", and Markdown cannot count so.
            parts.append(f"<li>{text if number else _labelled(escape(label), text)}")
        while lists:
            close()
        return "".join(parts)

    def _table(self, table: OfficeTable) -> str:
        if len(table.rows) == 1 and len(table.rows[0]) == 1:  # A frame around text.
            return self.blocks(table.rows[0][0].blocks)
        header_rows = table.header_rows or int(len(table.rows) > 1 and _names_columns(table.rows[0]))
        rows = (
            "".join(self._cell(cell, "th" if number < header_rows else "td") for cell in row)
            for number, row in enumerate(table.rows)
        )
        return f"<table>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>"

    def _cell(self, cell: OfficeCell, tag: str) -> str:
        spans = f' colspan="{cell.columns}" rowspan="{cell.rows}"' if cell.columns * cell.rows > 1 else ""
        markup = self.blocks(cell.blocks)
        if markup.startswith("<p>") and markup.find("</p>") == len(markup) - 4:
            markup = markup[3:-4]
        return f"<{tag}{spans}>{markup}</{tag}>"

    def _line(self, blocks: Iterable[Block]) -> str:
        lines = (self.inlines(map(_unstressed, each.inlines)) for each in paragraphs_of(blocks))
        return " ".join(" ".join(lines).replace("<br>", " ").split())

    def _inline(self, inline: Inline) -> str:
        match inline:
            case TextRun(text, font):
                if unknown := text.count(symbols.UNKNOWN):
                    self._unread["symbol"] += unknown
                text = escape(text, quote=False).replace("\n", "<br>")
                if font != _PLAIN:
                    for name, tag in _TAGS.items():
                        if getattr(font, name):
                            text = f"<{tag}>{text}</{tag}>"
                return text
            case Note():
                if id(inline) not in self._numbers:
                    self._notes.append(inline)
                return f"[{self._numbers.setdefault(id(inline), len(self._notes))}]"
            case Comment(author, blocks):
                return f" (Comment{author and f' by {escape(author)}'}: {self._line(blocks)})"
            case Image(description, url):
                alt = escape(" ".join(description.split()))
                return f'<img src="{escape(url)}" alt="{alt}">' if url else alt and f" (Image: {alt}) "
            case Formula(tex, is_block):
                display = ' display="block"' if is_block else ""
                return f"<aget-math{display}>{escape(tex)}</aget-math>"
            case Anchor(name):
                return f'<span id="{escape(name)}"></span>'
            case Unread(what):
                self._unread[what] += 1
                return f" (Not read: {escape(what)}) "


def paragraphs_of(blocks: Iterable[Block]) -> Iterator[Paragraph]:
    for block in blocks:
        if isinstance(block, Paragraph):
            yield block
        elif isinstance(block, OfficeTable):
            yield from paragraphs_of(each for row in block.rows for cell in row for each in cell.blocks)
        elif isinstance(block, Quote):
            yield from paragraphs_of(block.blocks)


def plain_text(blocks: Iterable[Block]) -> str:
    """The visible text of the runs, a paragraph to a line."""
    return "\n".join(_text_of(each.inlines) for each in paragraphs_of(blocks))


def _text_of(inlines: Iterable[Inline]) -> str:
    return "".join(each.text for each in _visible(inlines) if isinstance(each, TextRun))


def _visible(inlines: Iterable[Inline]) -> Iterator[Inline]:
    for inline in inlines:
        if not isinstance(inline, TextRun):
            yield inline
        elif inline.text and not (font := inline.font).hidden:
            text = (
                symbols.translated(inline.text, font.family)
                .replace(_SOFT_HYPHEN, "")
                .replace(_NO_BREAK_HYPHEN, "-")
            )
            yield TextRun(text, Font(*font[:-1]) if font.family else font, inline.link)


def _joined(inlines: Iterable[Inline]) -> Iterator[Inline]:
    """Editors split runs anywhere, even within a raised number."""
    for font, group in groupby(inlines, lambda each: each.font if isinstance(each, TextRun) else None):
        if font is None:
            yield from group
        else:
            yield TextRun("".join(each.text for each in group if isinstance(each, TextRun)), font)


def _unstressed(inline: Inline) -> Inline:
    if isinstance(inline, TextRun) and (inline.font.bold or inline.font.italic):
        return inline._replace(font=inline.font._replace(bold=False, italic=False))
    return inline


def _names_columns(row: Sequence[OfficeCell]) -> bool:
    """Few authors mark a table's header row."""
    texts = [plain_text(cell.blocks).strip() for cell in row]
    is_plain = all(cell.rows == 1 and len(cell.blocks) <= 1 for cell in row)
    return len(row) > 1 and is_plain and all(texts[1:]) and any(map(str.isalpha, "".join(texts)))


def is_shown(block: Block) -> bool:
    if not isinstance(block, Paragraph) or block.is_code:
        return True
    return any(map(_is_seen, block.inlines))


def _is_seen(inline: Inline) -> bool:
    if isinstance(inline, TextRun):
        return not inline.font.hidden and bool(inline.text.strip())
    return (
        bool(inline.description or inline.url)
        if isinstance(inline, Image)
        else not isinstance(inline, Anchor)
    )


def _kind_of(block: Block) -> str:
    if not isinstance(block, Paragraph) or block.heading:
        return "block"
    if block.item:
        return "list"
    if block.is_code and all(map(_fits_in_code, block.inlines)):
        return "code"
    return "quote" if block.is_quote else "block"


def _fits_in_code(inline: Inline) -> bool:
    if isinstance(inline, TextRun):
        return not (inline.font.struck or inline.font.raised or inline.font.lowered)
    return isinstance(inline, Anchor)


def _labelled(label: str, markup: str) -> str:
    if not label:
        return markup
    return f"<p>{label} {markup[3:]}" if markup.startswith("<p>") else f"{label} {markup}"
