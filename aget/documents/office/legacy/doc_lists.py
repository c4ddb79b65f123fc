"""The definitions of a DOC file's lists."""

import io

from aget.documents.office.legacy.doc_file import DocFile, DocPart, Sprm, settings_in
from aget.documents.office.legacy.lists import Change, ListLevel, numbering
from aget.documents.office.legacy.records import number
from aget.documents.office.word.lists import Numbering


def numbering_of(file: DocFile) -> Numbering:
    table = io.BytesIO(file.part(DocPart.LISTS, to_end=True))  # The levels lie past its stated end.
    heads = [_take(table, 28) for _ in range(number(table.read(2)))]
    lists = {number(head): [_level(table, file) for _ in range(1 if head[26] & 1 else 9)] for head in heads}
    table = io.BytesIO(file.part(DocPart.LIST_USES))
    heads = [_take(table, 16) for _ in range(number(table.read(4)))]
    uses = {}
    for key, head in enumerate(heads, 1):
        table.read(4)
        uses[key] = number(head), [_change(table, file) for _ in range(head[12])]
    return numbering(lists, uses)


def _change(table: io.BytesIO, file: DocFile) -> Change:
    entry = _take(table, 8)
    start = number(entry) if entry[4] & 0x10 else None
    return Change(entry[4] & 0xF, start, _level(table, file) if entry[4] & 0x20 else None)


def _level(table: io.BytesIO, file: DocFile) -> ListLevel:
    head = _take(table, 28)
    table.read(head[25])
    font = dict(settings_in(table.read(head[24]))).get(Sprm.FONT)
    pattern = table.read(2 * number(table.read(2))).decode("utf-16-le", "replace")
    family = file.fonts.get(number(font), "") if font else ""
    return ListLevel(
        number(head), head[4], pattern, family, bool(head[5] & 4), head[26] if head[5] & 8 else None
    )


def _take(table: io.BytesIO, size: int) -> bytes:
    if len(taken := table.read(size)) < size:
        raise EOFError
    return taken
