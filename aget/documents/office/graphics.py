"""The charts and SmartArt diagrams that a DOCX, XLSX or PPTX file keeps in parts of their own."""

from collections import defaultdict
from collections.abc import Mapping

from aget.documents.office.charts import Lookup, drawing_chart
from aget.documents.office.drawing_text import one_line, text_blocks
from aget.documents.office.model import Block, Item, Paragraph, Unread
from aget.documents.office.package import Package, attribute, integer, name_of
from aget.html.tree import Element

_MAX_LEVEL = 12


def graphic_blocks(
    package: Package, related: Mapping[str, str], frame: Element, lookup: Lookup | None = None
) -> list[Block]:
    """The charts and diagrams that are referred to within `frame`. `related` is that of the frame's part."""
    blocks: list[Block] = []
    for reference in frame.iter("{*}chart", "{*}relIds"):
        if name_of(reference) == "relIds":
            root = package.xml(related.get(attribute(reference, "dm"), ""))
            blocks += _diagram(root) if len(root) else [Paragraph([Unread("diagram")])]
            continue
        root = package.xml(part := related.get(attribute(reference, "id"), ""))
        blocks += drawing_chart(root, lookup)
        for drawn_over in root.iterfind("{*}userShapes"):
            shapes = package.xml(package.related(part).get(attribute(drawn_over, "id"), ""))
            blocks += (block for body in shapes.iter("{*}txBody") for block in text_blocks(body))
    return blocks


def _diagram(root: Element) -> list[Block]:
    """A nested list, as in the pane where the diagram was typed."""
    points = {point.get("modelId", ""): point for point in root.iterfind("{*}ptLst/{*}pt")}
    below: defaultdict[str, list[str]] = defaultdict(list)
    links = [link for link in root.iterfind("{*}cxnLst/{*}cxn") if link.get("type", "parOf") == "parOf"]
    for link in sorted(links, key=lambda link: integer(link.get("srcOrd", ""))):
        # The lines to a point and to the next one can have words too.
        below[link.get("srcId", "")] += (link.get(end, "") for end in ("parTransId", "destId", "sibTransId"))
    blocks: list[Block] = []
    # What hangs from nothing comes after the tree.
    waiting = [(key, 0) for key in sorted(points, key=lambda key: points[key].get("type") != "doc")][::-1]
    while waiting:
        key, level = waiting.pop()
        if (point := points.pop(key, None)) is not None:
            if line := one_line(text_blocks(point.find("{*}t"))):
                blocks.append(Paragraph(line, item=Item(min(level, _MAX_LEVEL))))
            waiting += ((child, level + bool(line)) for child in reversed(below[key]))
    return blocks
