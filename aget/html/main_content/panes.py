"""An application may show a list, and beside it the item that is open. That item is then the content."""

from aget.html.main_content.blocks import Box, PageBoxes
from aget.html.model import landmarks

MIN_ROWS = 3
# A shorter line, such as a count or a sender, may be repeated by chance.
MIN_NAME_SIZE = 8


def keep_open_item(page: PageBoxes, kept: list[bool]) -> None:
    """The model takes an item's short fields for clutter, and a long list for content."""
    for group in page.groups:
        # The open row may have a class of its own, which keeps it out of the group.
        rows = [box for box in page.children(page.boxes[group[0].parent]) if box.tag == group[0].tag]
        marked = [row for row in rows if _is_open(row)] if len(rows) >= MIN_ROWS else []
        if len(marked) == 1 and (pane := _pane_of(page, marked[0], rows[-1])):
            for row in rows:
                _mark(kept, row, False)
            _mark(kept, pane, True)
            for box in page.boxes[pane.index : pane.end]:
                if box.landmark in landmarks.WAYS_OUT:
                    _mark(kept, box, False)
            return


def _is_open(row: Box) -> bool:
    """A carousel's slide and a table's ticked row are marked too, but are no way to another item."""
    element = row.element
    if element.get("role") == "option":
        return element.get("aria-selected") == "true"
    return any(link.get("aria-current") in ("page", "true") for link in element.iter("a"))


def _pane_of(page: PageBoxes, row: Box, last_row: Box) -> Box | None:
    """The nearest box after the list that repeats a line of the row, and says much more."""
    names = [block.text for block in page.blocks[row.first : row.last] if block.size >= MIN_NAME_SIZE]
    for outer in page.ancestors(page.boxes[row.parent]):
        for box in page.children(outer):
            is_beside = box.index >= last_row.end and box.landmark not in landmarks.FRAME
            if is_beside and page.size(box) > 2 * page.size(row):
                text = " ".join(block.text for block in page.blocks[box.first : box.last])
                if any(name in text for name in names):
                    return box
    return None


def _mark(kept: list[bool], box: Box, stays: bool) -> None:
    kept[box.first : box.last] = [stays] * (box.last - box.first)
