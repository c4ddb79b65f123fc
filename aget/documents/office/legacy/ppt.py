"""Reads a PPT file of PowerPoint 97 to 2003, as [MS-PPT] lays it out."""

import struct
from bisect import bisect_right
from collections.abc import Callable, Iterator
from enum import IntEnum

from aget.documents.office.legacy import ppt_text
from aget.documents.office.legacy.compound import streams
from aget.documents.office.legacy.grid import lines_of
from aget.documents.office.legacy.ppt_text import SlideContext
from aget.documents.office.legacy.records import (
    GROUP,
    NOTHING,
    SHAPE,
    BinaryRecord,
    ShapeOptions,
    number,
    wide_text,
)
from aget.documents.office.model import (
    Block,
    Comment,
    Image,
    OfficeCell,
    OfficeDocument,
    OfficeTable,
    Paragraph,
    Unread,
    paragraph,
)
from aget.documents.office.slides.deck import NOWHERE, Slide, SlideShape, document_of
from aget.documents.office.slides.order import Bounds
from aget.errors import AgetError, Code, damaged_file, locked_file


class _RecordKind(IntEnum):
    DOCUMENT = 1000
    DOCUMENT_ATOM = 1001
    SLIDE_ATOM = 1007
    ENVIRONMENT = 1010
    SLIDE_ENTRY = 1011
    SHOW_SETTINGS = 1017
    OBJECTS = 1033
    DRAWING = 1036
    EXTRAS = 2000
    FONTS = 2005
    OBJECT_REFERENCE = 3009
    PLACEHOLDER = 3011
    TEXT_REFERENCE = 3998
    MASTER_STYLE = 4003
    NUMBERING = 4012
    OUTLINE_NUMBERING = 4014
    FONT = 4023
    STRING = 4026
    LINK_ID = 4051
    LINK = 4055
    MARGINS = 4057
    MARGIN_FLAGS = 4058
    SLIDE_LIST = 4080
    TAGS = 5000
    TAG = 5002
    TAG_DATA = 5003
    COMMENT = 12000
    SHAPES = 0xF002
    GROUP_SPACE = 0xF009
    TEXT = 0xF00D
    PLACE_IN_GROUP = 0xF00F
    PLACE = 0xF010
    SHAPE_DATA = 0xF011


_SLIDES, _MASTERS, _NOTES = range(3)
_ENCRYPTED = 0xF3D1C4DF
_NUMBER_PLACEHOLDER, _MARGIN_PLACEHOLDERS = 8, (7, 9, 10)
# The flag that shows each text of the margins, in the order of their strings.
_MARGIN_FLAGS = {ppt_text.DATE: 0x5, ppt_text.PAGE_HEADER: 0x10, ppt_text.PAGE_FOOTER: 0x20}
_IS_TABLE = 0x39F
_SLACK = 8  # In eighths of a point.

_Move = Callable[[Bounds], Bounds]


class _PptPage:
    """A slide, a master or a slide's notes, with the texts that the file's outline holds for it."""

    def __init__(self, key: int, record: BinaryRecord) -> None:
        self.key, self.record = key, record
        self.texts: list[list[BinaryRecord]] = []
        self.settings = record.child(_RecordKind.SLIDE_ATOM).body


def read(data: bytes) -> OfficeDocument:
    with streams(data, "PowerPoint Document", "Current User", "Header") as (main, user, old_header):
        if old_header:
            message = "The file is in the format of PowerPoint 95, which aget does not read."
            raise AgetError(Code.UNSUPPORTED_CONTENT, message, "Save it as PPTX.")
        if number(user, 12) == _ENCRYPTED:
            raise locked_file("file")
        reader = _PptReader(memoryview(main), number(user, 16))
        document = document_of(reader.slides(), [])
        document.held = reader.held()
        return document


class _PptReader:
    def __init__(self, data: memoryview, last_edit: int) -> None:
        self._data, self._offsets = data, _directory(data, last_edit)
        self._root = root = BinaryRecord.at(
            data, self._offsets[number(BinaryRecord.at(data, last_edit).body, 16)]
        )
        if root.kind != _RecordKind.DOCUMENT:
            raise damaged_file("file")
        self._slides, self._masters, self._notes = map(self._pages, (_SLIDES, _MASTERS, _NOTES))
        fonts = root.child(_RecordKind.ENVIRONMENT).child(_RecordKind.FONTS).children(_RecordKind.FONT)
        self._fonts = {font.instance: wide_text(font.body[:64]) for font in fonts}
        self._numbers = {str(key): count for count, key in enumerate(self._slides, 1)}
        links = root.child(_RecordKind.OBJECTS).children(_RecordKind.LINK)
        self._links = {
            str(number(link.child(_RecordKind.LINK_ID).body)): self._address(link) for link in links
        }
        self._numbering = {}
        for listed in _tagged(root.child(_RecordKind.EXTRAS), _RecordKind.OUTLINE_NUMBERING):
            entries = list(listed.children())
            for head, numbering in zip(entries[::2], entries[1::2], strict=False):
                self._numbering[number(head.body), head.instance] = numbering

    def slides(self) -> Iterator[Slide]:
        settings = self._root.child(_RecordKind.DOCUMENT_ATOM).body
        drawn: set[_PptPage] = set()
        for count, page in enumerate(self._slides.values(), number(settings, 32, 2)):
            master = self._masters.get(number(page.settings, 12))
            # A title's master has no styles of its own.
            main = master and self._masters.get(number(master.settings, 12), master)
            styles = ppt_text.master_styles(
                (main.record if main else NOTHING).children(_RecordKind.MASTER_STYLE)
            )
            margins = self._margins(page.record.child(_RecordKind.MARGINS), 3)
            fields = dict.fromkeys((ppt_text.TODAY, *_MARGIN_FLAGS), "") | {ppt_text.SLIDE_NUMBER: str(count)}
            context = SlideContext(self._fonts, self._links, styles, fields | margins)
            shapes = list(self._shapes(page, context))
            size = number(settings), number(settings, 4)
            foot = Bounds(0, size[1], size[0], 0)
            shapes += (SlideShape([paragraph(text)], foot, is_repeated=True) for text in margins.values())
            if master and master not in drawn and number(page.settings, 20, 2) & 1:
                drawn.add(master)
                shapes += self._shapes(master, context, is_master=True)
            notes = self._notes.get(number(page.settings, 16))
            context = context._replace(fields=fields | self._margins(NOTHING, 4))
            yield Slide(
                shapes,
                size,
                is_hidden=bool(number(page.record.child(_RecordKind.SHOW_SETTINGS).body, 10, 2) & 4),
                notes=list(self._shapes(notes, context)) if notes else [],
                comments=[
                    Comment(_string(each, 0), [paragraph(_string(each, 1))])
                    for each in _tagged(page.record, _RecordKind.COMMENT)
                ],
            )

    def held(self) -> str:
        """The text atoms at any depth of the slides' drawings, and those of the outline that they name."""
        return " ".join(
            text
            for page in self._slides.values()
            for text in _held(page.record.child(_RecordKind.DRAWING), page)
        )

    def _pages(self, instance: int) -> dict[int, _PptPage]:
        pages: list[_PptPage] = []
        for record in self._root.child(_RecordKind.SLIDE_LIST, instance).children():
            if record.kind == _RecordKind.SLIDE_ENTRY:
                pages.append(
                    _PptPage(
                        number(record.body, 12),
                        BinaryRecord.at(self._data, self._offsets[number(record.body)]),
                    )
                )
            elif record.kind == ppt_text.HEADER:
                pages[-1].texts.append([record])
            else:
                pages[-1].texts[-1].append(record)
        return {page.key: page for page in pages}

    def _address(self, link: BinaryRecord) -> str:
        target, place = _string(link, 1), _string(link, 3)
        if not target and (slide := self._numbers.get(place.partition(",")[0])):
            return f"#slide-{slide}"
        return target and target + (place and f"#{place}")

    def _margins(self, own: BinaryRecord, instance: int) -> dict[int, str]:
        margins = own if own.kind else self._root.child(_RecordKind.MARGINS, instance)
        flags = number(margins.child(_RecordKind.MARGIN_FLAGS).body, 2, 2)
        return {
            kind: _string(margins, index)
            for index, (kind, flag) in enumerate(_MARGIN_FLAGS.items())
            if flags & flag == flag
        }

    def _shapes(self, page: _PptPage, context: SlideContext, is_master: bool = False) -> Iterator[SlideShape]:
        def within(members: list[BinaryRecord], move: _Move, is_hidden: bool) -> Iterator[SlideShape]:
            for member in members:
                head, *others = member.children() if member.kind == GROUP and member.body else [member]
                options, box = ShapeOptions(head), move(_box_of(head))
                hides = is_hidden or options.is_hidden
                if member.kind == GROUP:
                    if number(options.get(_IS_TABLE, b"")) & 1:
                        yield SlideShape(
                            [_table(list(within(others, lambda box: box, hides)))], box, is_hidden=hides
                        )
                    else:
                        yield from within(others, _stretch(head, box), hides)
                elif shape := self._shape(member, options, page, context, is_master):
                    yield shape._replace(box=box, is_hidden=hides)

        top = page.record.child(_RecordKind.DRAWING).child(_RecordKind.SHAPES).child(GROUP)
        return within(list(top.children(GROUP, SHAPE)), lambda box: box, False)

    def _shape(
        self,
        shape: BinaryRecord,
        options: ShapeOptions,
        page: _PptPage,
        context: SlideContext,
        is_master: bool,
    ) -> SlideShape | None:
        data = shape.child(_RecordKind.SHAPE_DATA)
        role = number(data.child(_RecordKind.PLACEHOLDER).body, 4, 1)
        text, index = _text_records(shape, page)
        numbering = next(_tagged(data, _RecordKind.NUMBERING), NOTHING)
        if index is not None:
            numbering = self._numbering.get((page.key, index), numbering)
        # A master's placeholders hold prompts, and its pictures are ornaments.
        if is_master and (role or not text or options.is_hidden):
            return None
        if role == _NUMBER_PLACEHOLDER or ppt_text.is_slide_number(text):
            return None
        blocks: list[Block] = ppt_text.blocks_of(text, numbering, context)
        if data.child(_RecordKind.OBJECT_REFERENCE).kind:
            blocks.append(Paragraph([Unread("embedded object"), Image(options.description)]))
        elif options.word_art:
            blocks.append(paragraph(options.word_art))
        elif not blocks and options.description.strip():
            blocks.append(Paragraph([Image(options.description)]))
        is_title = bool(text) and not is_master and number(text[0].body) in ppt_text.TITLES
        return SlideShape(blocks, is_title=is_title, is_repeated=is_master or role in _MARGIN_PLACEHOLDERS)


def _held(record: BinaryRecord, page: _PptPage) -> Iterator[str]:
    if ShapeOptions(record.child(SHAPE) if record.kind == GROUP else record).is_hidden:
        return
    role = number(record.child(_RecordKind.SHAPE_DATA).child(_RecordKind.PLACEHOLDER).body, 4, 1)
    if role not in (_NUMBER_PLACEHOLDER, *_MARGIN_PLACEHOLDERS):
        yield ppt_text.held_in(_text_records(record, page)[0])
    for child in record.children(_RecordKind.SHAPES, GROUP, SHAPE):
        yield from _held(child, page)


def _text_records(shape: BinaryRecord, page: _PptPage) -> tuple[list[BinaryRecord], int | None]:
    """A shape's text, and its index if the outline holds it."""
    text = list(shape.child(_RecordKind.TEXT).children())
    if text and text[0].kind == _RecordKind.TEXT_REFERENCE:
        return page.texts[index := number(text[0].body)], index
    return text, None


def _directory(data: memoryview, edit: int) -> dict[int, int]:
    """Where the latest version of each part lies. A fast save leaves the older ones in the file."""
    offsets: dict[int, int] = {}
    seen = {0}
    while edit not in seen:
        seen.add(edit)
        body = BinaryRecord.at(data, edit).body
        if len(body) > 28:  # It names a key.
            raise locked_file("file")
        table, at = BinaryRecord.at(data, number(body, 12)).body, 0
        while at < len(table):
            count, first = divmod(number(table, at), 2**20)
            for key, offset in enumerate(struct.unpack_from(f"<{count}I", table, at + 4), first):
                offsets.setdefault(key, offset)
            at += 4 + 4 * count
        edit = number(body, 8)
    return offsets


def _tagged(parent: BinaryRecord, kind: _RecordKind) -> Iterator[BinaryRecord]:
    """What later versions of PowerPoint added to a record."""
    for tag in parent.child(_RecordKind.TAGS).children(_RecordKind.TAG):
        yield from tag.child(_RecordKind.TAG_DATA).children(kind)


def _string(parent: BinaryRecord, instance: int) -> str:
    return wide_text(parent.child(_RecordKind.STRING, instance).body)


def _box_of(shape: BinaryRecord) -> Bounds:
    if place := shape.child(_RecordKind.PLACE_IN_GROUP).body:
        left, top, right, bottom = struct.unpack_from("<4i", place)
    elif place := shape.child(_RecordKind.PLACE).body:
        top, left, right, bottom = struct.unpack_from("<4h" if len(place) < 16 else "<4i", place)
    else:
        return NOWHERE
    return Bounds(left, top, right - left, bottom - top)


def _stretch(head: BinaryRecord, frame: Bounds) -> _Move:
    """A group's shapes have coordinates of their own, which are stretched to fill its frame."""
    left, top, right, bottom = (
        number(head.child(_RecordKind.GROUP_SPACE).body, at, signed=True) for at in (0, 4, 8, 12)
    )
    across, down = frame.width / (right - left or 1), frame.height / (bottom - top or 1)
    return lambda box: Bounds(
        frame.left + (box.left - left) * across,
        frame.top + (box.top - top) * down,
        box.width * across,
        box.height * down,
    )


def _table(shapes: list[SlideShape]) -> OfficeTable:
    """A table is a group of boxes, and of lines for its rules."""
    cells = [shape for shape in shapes if shape.box.width > 0 < shape.box.height]
    columns = lines_of((cell.box.left for cell in cells), _SLACK)
    tops = lines_of((cell.box.top for cell in cells), _SLACK)
    rows: list[list[OfficeCell]] = [[] for _ in tops]
    for cell in sorted(cells, key=lambda cell: cell.box.left):
        left, top, width, height = cell.box
        row, column = bisect_right(tops, top) - 1, bisect_right(columns, left) - 1
        spans = (
            bisect_right(columns, left + width - _SLACK) - column,
            bisect_right(tops, top + height - _SLACK) - row,
        )
        rows[row].append(OfficeCell(cell.blocks, *(max(span, 1) for span in spans)))
    return OfficeTable(rows)
