"""What XLSX and XLSB share: the parts that are XML in both, and how a large part is read."""

from collections.abc import Iterator

from lxml import etree

from aget.documents.office.drawing_text import TRUE, children, text_blocks
from aget.documents.office.graphics import graphic_blocks
from aget.documents.office.model import Block, Image, Paragraph, TextRun
from aget.documents.office.package import Package, attribute, name_of
from aget.documents.office.workbooks.model import CellRange, Remark, Sheet, Workbook, area_of
from aget.html.tree import Element

_SHAPES = ("sp", "grpSp", "pic", "graphicFrame")


def stream(package: Package, name: str, *tags: str) -> Iterator[Element]:
    """Each such element, which is freed after its use. Raises if the part is cut off."""
    used = None
    with package.open(name) as part:
        for _, element in etree.iterparse(part, tag=tags, resolve_entities=False, remove_comments=True):
            yield element
            # The parser may still be adding to the tail of the latest.
            if used is not None and (parent := used.getparent()) is not None:
                used.clear()
                parent.remove(used)
            used = element


def link(area: CellRange, address: str, fragment: str) -> Remark:
    url = f"{address}#{fragment}" if fragment else address
    return Remark(area.rows.start, area.columns.start, url, is_link=True)


def people(package: Package, main: str) -> dict[str | None, str]:
    lists = map(package.xml, package.parts_for(main, "person"))
    return {each.get("id"): each.get("displayName", "") for root in lists for each in root.iter("{*}person")}


def add_comments(
    package: Package, part: str, sheet: Sheet, notes: list[Remark], names: dict[str | None, str]
) -> None:
    """A thread also has a note, which is only a copy for old versions of Excel."""
    threads = []
    for name in package.parts_for(part, "threadedComment"):
        for comment in package.xml(name).iter("{*}threadedComment"):
            rows, columns = area_of(comment.get("ref", ""))
            text, author = comment.findtext("{*}text", ""), names.get(comment.get("personId"), "")
            threads.append(Remark(rows.start, columns.start, text, author))
    places = {comment[:2] for comment in threads}
    sheet.remarks += [*threads, *(note for note in notes if note[:2] not in places)]


def drawings(package: Package, part: str, book: Workbook) -> list[Block]:
    """Text boxes, charts, diagrams and the descriptions of pictures."""
    blocks: list[Block] = []
    for name in package.parts_for(part, "drawing"):
        related, links = package.related(name), package.targets(name)
        waiting = [package.xml(name)]
        while waiting:
            shape = waiting.pop()
            settings = shape.find("*/{*}cNvPr") if name_of(shape) in _SHAPES else None
            if settings is not None and settings.get("hidden") in TRUE:
                continue
            match name_of(shape):
                case "txBody":
                    click = shape.find("../*/{*}cNvPr/{*}hlinkClick")
                    address = "" if click is None else links.get(attribute(click, "id"), "")
                    blocks += text_blocks(shape, links)
                    blocks += [Paragraph([TextRun(address, link=address)])] if address[:1] != "#" else []
                case "graphicFrame":
                    blocks += graphic_blocks(package, related, shape, book.cells_at)
                case "pic" if settings is not None:
                    blocks.append(Paragraph([Image(settings.get("descr", ""))]))
                case _:
                    waiting += reversed(list(children(shape)))
    return blocks
