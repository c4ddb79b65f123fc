"""Reads the block structure of a tree, without recursion, into the few nodes that Markdown has."""

import re
from typing import ClassVar

from aget.extraction import literal
from aget.extraction.patterns import lazy
from aget.html import tree
from aget.html.cleanup.code import LANGUAGE
from aget.html.links import Resolver
from aget.html.model import grids
from aget.html.tree import Element
from aget.html.writers.markdown import inline, tables
from aget.html.writers.markdown.blocks import Node
from aget.html.writers.markdown.inline import BREAK, LINK
from aget.html.writers.markdown.lines import SKIP, Closer, LineWalker
from aget.jobs.backend import BackendOptions

# Lists and quotes that lie deeper are written at this depth. Renderers give up not far beyond it.
MAX_NESTING = 32
MAX_LIST_NUMBER = 999_999_999

# Marks a block that has ids, until its offset is known.
ANCHOR = "\x05"

_LISTS = ("ul", "ol")
_BLANK_LINES_AT_START = lazy(r"\A(?:[ \t]*\n)+")
_CLOSING_HASHES = lazy(r"(?<![^ ])(?=#+$)")


class BlockWalker(LineWalker):
    STARTS: ClassVar[dict[str, str]] = LineWalker.STARTS | {
        **dict.fromkeys(tree.HEADINGS, "heading"),
        **dict.fromkeys(("ul", "ol", "menu", "dir", "dl"), "list"),
        **dict.fromkeys(("summary", "legend"), "title"),
        **dict.fromkeys(("td", "th"), "block"),
        **{tag: tag for tag in ("blockquote", "dt", "hr", "table")},
        "aget-page": "page",
        "aget-picture": "picture",
    }

    def __init__(self, resolve: Resolver, options: BackendOptions) -> None:
        super().__init__(resolve, options)
        self.document = Node("div")
        # The ids at each ANCHOR mark, in order.
        self.anchors: list[list[str]] = []
        self._names: list[str] = []
        self._open = [self.document]
        self._lines = LineWalker(resolve, options)
        self._width: int = options.body_width

    def read(self, root: Element) -> None:
        self.walk(root)
        self.edge()

    def edge(self) -> None:
        if not self.pieces:
            return
        if self.marks and not "".join(self.pieces).strip(f" \t\n{inline.STARTS}"):
            self.begin_line(self.marks)
            return
        if text := inline.write(self.whole_line(), "  \n", True, self._width):
            self._add("p", text)
        if self.marks or self._code_depth:
            # A card that is one link says where it leads once.
            self.begin_line(mark for mark in self.marks if not text or mark.start != LINK)
        else:
            self.pieces.clear()

    def note_anchor(self, element: Element, name: str) -> None:
        if element.tag in tree.BLOCK_TAGS:
            self.edge()
        self._names.append(name)

    def start_a(self, element: Element) -> Closer:
        if name := element.get("name"):
            self._names.append(name)
        return super().start_a(element)

    def start_br(self, element: Element) -> Closer:
        if self.ends_in_break():
            self.edge()
        return super().start_br(element)

    def start_heading(self, element: Element) -> Closer:
        self.edge()
        inner = list(element.iterdescendants())
        tags = {part.tag for part in inner}
        # A heading whose end tag is missing swallows the blocks that follow it.
        if tags & {"pre", "table"} or (len(element) > 2 and tags & {"p", *_LISTS}):
            return self.edge
        self._names += [name for part in inner if (name := part.get("id") or part.get("name"))]
        for bold in (part for part in inner if part.tag in ("b", "strong")):
            bold.tag = "span"
        if text := self._lines.write(element, " ", (mark for mark in self.marks if mark.start == LINK)):
            self._add(
                str(element.tag), _CLOSING_HASHES.sub(r"\\", text, count=1) if text[-1] == "#" else text
            )
            self.begin_line(mark for mark in self.marks if mark.start != LINK)
        return SKIP

    def start_title(self, element: Element) -> Closer:
        self.edge()
        close = None if self.options.ignore_emphasis else self.open(inline.BOLD)

        def end() -> None:
            if close:
                close()
            self.edge()

        return end

    def start_pre(self, element: Element) -> Closer:
        self.edge()
        code = tree.text_of(element).replace("\r\n", "\n").replace("\r", "\n")
        if code := _BLANK_LINES_AT_START.sub("", code).rstrip():
            self._add("pre", code).language = element.get(LANGUAGE, "")
        return SKIP

    def start_formula(self, element: Element) -> Closer:
        if element.get("display"):
            self.edge()
        super().start_formula(element)
        if element.get("display"):
            self.edge()
        return SKIP

    def start_hr(self, element: Element) -> Closer:
        self.edge()
        before = self.document.children[-1:]
        if len(self._open) == 1 and before and before[0].name != "hr":
            self._add("hr", "")
        return None

    def start_page(self, element: Element) -> Closer:
        self.edge()
        self._add("p", f"<!-- page {literal.text(element.text or '')} -->")
        return SKIP

    def start_picture(self, element: Element) -> Closer:
        self.edge()
        self._add("p", "<!-- picture -->")
        return SKIP

    def start_table(self, element: Element) -> Closer:
        self.edge()
        if (rows := grids.rows_of(element)) is None:
            return self.edge
        for caption in element.iterchildren("caption"):
            self.walk(caption)
        if self.options.bypass_tables:
            from aget.html.writers.html_writer import outer_html

            for caption in element.findall("caption"):
                element.remove(caption)
            # A blank line would end the HTML block.
            self._add(
                "p",
                re.sub(
                    r"\n\s*\n", "\n", outer_html(element, self.resolve, self.options, "colspan", "rowspan")
                ),
            )
        elif self.options.ignore_tables:
            for row in rows:
                for cell in row:
                    self.pieces.append(f" {tree.line_of(cell)} ")
                self.add_sign(BREAK)
            self.edge()
        elif table := tables.write_table(rows, lambda cell: self._lines.write(cell, "<br>")):
            self._add("p", table)
        return SKIP

    def start_blockquote(self, element: Element) -> Closer:
        return self._nest("blockquote")

    def start_list(self, element: Element) -> Closer:
        if element.tag == "dl" and element.find(".//dt") is None:
            return self.start_block(element)
        closer = self._nest("ol" if element.tag == "ol" else "ul")
        if element.tag == "ol" and self._open[-1].name == "ol" and not self._open[-1].children:
            counts_down = element.get("reversed") is not None
            self._open[-1].number = tree.number(element, "start", len(element) if counts_down else 1)
        return closer

    def start_li(self, element: Element) -> Closer:
        """An item stays open until the next one, so that what strays between two joins the first."""
        self.edge()
        if len(self._open) > MAX_NESTING:
            return self.edge
        if self._open[-1].name == "li":
            self._open.pop()
        closer = self.edge if self._open[-1].name in _LISTS else self._nest("ul", joining=True)
        items, parent = self._open[-1], element.getparent()
        item = Node("li", items)
        item.number = min(tree.number(element, "value", items.number), MAX_LIST_NUMBER)
        counts_down = parent is not None and parent.get("reversed") is not None
        items.number = max(0, item.number + (-1 if counts_down else 1))
        self._open.append(item)
        return closer

    def start_dt(self, element: Element) -> Closer:
        if tree.parent_tag(element) in ("dl", "div") and self._open[-1].name in ("li", "ul"):
            self.start_li(element)
        return self.start_title(element)

    def _nest(self, name: str, joining: bool = False) -> Closer:
        self.edge()
        depth = len(self._open)
        if depth <= MAX_NESTING:
            parent = self._container()
            last = parent.children[-1] if joining and parent.children else None
            self._open.append(last if last and last.name == name else Node(name, parent))

        def end() -> None:
            self.edge()
            del self._open[depth:]

        return end

    def _container(self) -> Node:
        """Where a block goes. What comes in a list before its first item is an item."""
        if self._open[-1].name in _LISTS:
            item = Node("li", self._open[-1])
            item.number = self._open[-1].number
            return item
        return self._open[-1]

    def _add(self, name: str, text: str) -> Node:
        if self._names and text and name != "pre":
            self.anchors.append(self._names)
            self._names, text = [], ANCHOR + text
        return Node(name, self._container(), text)
