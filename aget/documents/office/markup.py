"""Writes anydoc's model of a document as HTML."""

import re
from html import escape

from anydoc import Block, Cell, Document, Inline, List, Table

from aget.documents.office import marks

_MARKS = str.maketrans(
    dict(zip(marks.RAISED + marks.LOWERED, ("<sup>", "</sup>", "<sub>", "</sub>"), strict=True))
)
_STYLES = (("code", "code"), ("strike", "del"), ("italic", "em"), ("bold", "strong"))

# What stands in a slide's notes for its number.
_NUMBER_FIELD = re.compile(r"<p>(?:\*|&lt;number&gt;)</p>$")
# Figures and signs are upright in any case.
_NEEDLESSLY_UPRIGHT = re.compile(r"\\mathrm\{((?:[^A-Za-z{}\\]|\\(?:times|circ|cdot|pm)\b)*)\}")


class ModelWriter:
    def __init__(self, document: Document, kind: str) -> None:
        self._document = document
        self._has_slides = kind == "ppt"
        self._notes = document.notes
        self._numbers = {note.id: number for number, note in enumerate(self._notes, 1)}

    def write(self) -> str:
        parts = [self._blocks(self._document.blocks)]
        for number, note in enumerate(self._notes, 1):
            parts.append(_labelled(f"[{number}]", self._blocks(note.blocks)))
        return "".join(parts)

    def _blocks(self, blocks: list[Block]) -> str:
        return "".join(map(self._block, blocks))

    def _block(self, block: Block) -> str:
        match block.kind:
            case "heading":
                tag = f"h{min(block.level or 1, 6)}"
                return f"<{tag}{_id(block.anchor)}>{self._inlines(block.content)}</{tag}>"
            case "list" if items := block.list:
                return self._list(items)
            case "table" if table := block.table:
                return self._table(table)
            case "block_quote" if self._has_slides:
                notes = _NUMBER_FIELD.sub("", self._blocks(block.blocks or []))
                return notes and f"<blockquote>{_labelled('Notes:', notes)}</blockquote>"
            case "block_quote":
                return f"<blockquote>{self._blocks(block.blocks or [])}</blockquote>"
            case "code_block":
                language = f' class="language-{escape(block.lang)}"' if block.lang else ""
                return f"<pre><code{language}>{escape(block.text or '')}</code></pre>"
            case "math":
                return f'<aget-math display="block">{_tex(block.text)}</aget-math>'
            case "rule":
                return "<hr>"
        return f"<p>{self._inlines(block.content)}</p>"

    def _list(self, found: List) -> str:
        items = found.items
        if found.marker == "bullet" or (found.marker == "decimal" and not any(i.marker_label for i in items)):
            tag = "ul" if found.marker == "bullet" else "ol"
            inner = "".join(f"<li>{self._compact(item.blocks)}</li>" for item in items)
            return f'<{tag} start="{found.start}">{inner}</{tag}>'
        # Text refers to "clause 2.1" or "(b)", and Markdown cannot count so.
        labels = (item.marker_label or _label(found.marker, n) for n, item in enumerate(items, found.start))
        inner = "".join(
            f"<li>{_labelled(escape(label), self._compact(item.blocks))}</li>"
            for label, item in zip(labels, items, strict=True)
        )
        return f"<ul>{inner}</ul>"

    def _table(self, table: Table) -> str:
        grid = [[cell for slot in row if (cell := slot.cell)] for row in table.grid]
        if table.kind == "layout":
            return "".join(self._blocks(cell.blocks) for row in grid for cell in row)
        headers = table.header_rows
        rows = (
            "".join(self._cell(cell, "th" if number < headers else "td") for cell in row)
            for number, row in enumerate(grid)
        )
        return f"<table>{''.join(f'<tr>{row}</tr>' for row in rows)}</table>"

    def _cell(self, cell: Cell, tag: str) -> str:
        columns, rows = cell.col_span, cell.row_span
        spans = f' colspan="{columns}" rowspan="{rows}"' if columns * rows > 1 else ""
        return f"<{tag}{spans}>{self._compact(cell.blocks)}</{tag}>"

    def _compact(self, blocks: list[Block]) -> str:
        if len(blocks) == 1 and blocks[0].kind == "paragraph":
            return self._inlines(blocks[0].content)
        return self._blocks(blocks)

    def _inlines(self, inlines: list[Inline] | None) -> str:
        return "".join(map(self._inline, inlines or ()))

    def _inline(self, inline: Inline) -> str:
        match inline.kind:
            case "link" if target := inline.target:
                address = f"#{target.value}" if target.kind == "anchor" else target.value
                return f'<a href="{escape(address)}">{self._inlines(inline.content)}</a>'
            case "image":
                alt = escape(" ".join((inline.alt or "").split()))
                if inline.source and inline.source.url:
                    return f'<img src="{escape(inline.source.url)}" alt="{alt}">'
                return alt and f" (Image: {alt}) "
            case "anchor":
                return f"<span{_id(inline.anchor)}></span>"
            case "note_ref":
                number = self._numbers.get(inline.note_id or "")
                return f"[{number}]" if number else ""
            case "line_break":
                return "<br>"
            case "math":
                return f"<aget-math>{_tex(inline.text)}</aget-math>"
            case "checkbox":
                return "☑ " if inline.checked else "☐ "
        text = escape(inline.text or "")
        if not text.isascii():
            text = text.translate(_MARKS).replace("</sup><sup>", "").replace("</sub><sub>", "")
        style = inline.style
        for name, tag in _STYLES:
            if getattr(style, name, False):
                text = f"<{tag}>{text}</{tag}>"
        return text


def _id(anchor: str | None) -> str:
    return f' id="{escape(anchor)}"' if anchor else ""


def _tex(source: str | None) -> str:
    def plain(match: re.Match[str]) -> str:
        return f"{match[1]} " if match[1][-1:].isalpha() else match[1]

    return escape(" ".join(_NEEDLESSLY_UPRIGHT.sub(plain, source or "").split()))


def _labelled(label: str, markup: str) -> str:
    return f"<p>{label} {markup[3:]}" if markup.startswith("<p>") else f"{label} {markup}"


def _label(marker: str, number: int) -> str:
    if not 0 < number < 4000 or marker == "decimal":
        return f"{number}."
    if marker.endswith("alpha"):
        repeats, letter = divmod(number - 1, 26)
        label = chr(ord("a") + letter) * (repeats + 1)
    else:
        label = ""
        values = (1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1)
        for value, digits in zip(values, "m cm d cd c xc l xl x ix v iv i".split(), strict=True):
            count, number = divmod(number, value)
            label += digits * count
    return f"{label.upper() if marker.startswith('upper') else label}."
