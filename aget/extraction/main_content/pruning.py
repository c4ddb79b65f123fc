"""Removes from the tree what was not chosen."""

from itertools import accumulate

from lxml import etree

from aget.extraction import tree
from aget.extraction.main_content.blocks import Box, PageBoxes
from aget.extraction.tree import Element

_FRAME_TAGS = frozenset(("nav", "header", "footer", "aside"))


def remove_unkept(page: PageBoxes, kept: list[bool]) -> None:
    counts = [0, *accumulate(kept)]
    dropped: list[Element] = []
    index = 0
    while index < len(page.boxes):
        box = page.boxes[index]
        if counts[box.last] - counts[box.first] == box.last - box.first > 0:
            index = box.end
        elif counts[box.last] > counts[box.first]:
            if box.size and not kept[box.first]:
                dropped += _clear_own_text(page, index)
            index += 1
        else:
            if box.first < box.last or not _is_amid_content(box, page.boxes[box.parent], kept):
                dropped.append(box.element)
            index = box.end
    for element in dropped:
        # The text before a dropped box must not run into the text after it.
        if element.tail and not element.tail.isspace():
            element.tail = " " + element.tail
    tree.remove(page.boxes[0].element, dropped)


def _is_amid_content(box: Box, parent: Box, kept: list[bool]) -> bool:
    """A box without text (an image, a rule, an empty cell) follows the text before it, or else after it."""
    if box.tag in _FRAME_TAGS:
        return False
    return kept[box.first - 1 if box.first > parent.first else box.first]


def _clear_own_text(page: PageBoxes, index: int) -> list[Element]:
    """Blank a box's text, but not that of the boxes in it. Returns the inline elements to remove."""
    box = page.boxes[index]
    children = set()
    child = index + 1
    while child < box.end:
        children.add(page.boxes[child].element)
        child = page.boxes[child].end
    dropped = []
    boxes_seen = 0
    seen_at_start = []
    walk = etree.iterwalk(box.element, events=("start", "end"))
    for event, element in walk:
        if event == "start":
            seen_at_start.append(boxes_seen)
            if element in children:
                boxes_seen += 1
                walk.skip_subtree()
            else:
                element.text = None
        elif element is not box.element:
            element.tail = None
            if seen_at_start.pop() == boxes_seen:
                dropped.append(element)
    return dropped
