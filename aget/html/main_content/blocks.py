"""Reads a tree, in one pass, as nested boxes. A box with text of its own is a block."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cached_property
from itertools import accumulate
from typing import cast

from lxml import etree

from aget.html.model.groups import Groups
from aget.html.model.page import PageModel
from aget.html.tree import BLOCK_TAGS, HEADINGS, Element

_CODE_TAGS = frozenset(("code", "tt", "kbd", "samp", "var", "aget-math"))
_PHRASE_TAGS = _CODE_TAGS | frozenset(
    "a abbr acronym b bdi bdo big br cite data del dfn em font i img ins label mark nobr picture q rp rt "
    "ruby s small span strike strong sub sup time u wbr".split()
)
_TEXT_TAGS = frozenset(("p", "pre", "dt", *HEADINGS))
_NAMING_ATTRIBUTES = frozenset(("id", "role", "itemprop", "itemtype", "aria-label", "data-testid"))

# Menus, lists and data tables are one block each, unless they hold one of these signs of page layout.
# That keeps them whole, and spares most of the work on most pages.
_PAGE_SIGNS = ("h1", "main", "article", "pre")
_LAYOUT_SIGNS = (*HEADINGS, "div", "table", "article", "section", "main", "pre")
_WHOLE_UNLESS = {
    "nav": _PAGE_SIGNS,
    "footer": _PAGE_SIGNS,
    "ul": _LAYOUT_SIGNS,
    "ol": _LAYOUT_SIGNS,
    "table": _LAYOUT_SIGNS,
}
# Each look for such signs may read the whole element, so nested ones would cost the square of their depth.
_MAX_NESTED_LOOKS = 3


class Box:
    """A block-level element. Its text and counts leave out the boxes inside it."""

    end = 0
    """The index of the first box after this one's descendants."""
    first = last = 0
    """The slice of the page's blocks that lie in this box, itself included."""
    classes = landmark = names = inner_classes = text = ""
    size = link_size = links = items = images = 0
    group = 0
    """The number of the repeated group in which it is a whole record, if any."""
    has_time = False
    target = ""
    """Where its last link leads."""

    def __init__(self, element: Element, tag: str, parent: int, index: int) -> None:
        self.index = index
        self.element = element
        self.tag = tag
        self.parent = parent
        """An index into the page's boxes; the body is its own parent."""
        self.pieces: list[str] = []
        self.has_code = tag == "pre"
        for name in element.keys():  # noqa: SIM118 (an element iterates over its children)
            if name == "class":
                self.classes = element.get(name, "")
            elif name in _NAMING_ATTRIBUTES:
                self.names += " " + element.get(name, "")


class PageBoxes:
    """The boxes and blocks of a body, in document order."""

    def __init__(self, model: PageModel, whole: Collection[Element] = ()) -> None:
        """Each element in `whole` is one block."""
        self.boxes = _read_boxes(model.body, whole)
        self.blocks: list[Box] = []
        for box in self.boxes:
            box.first = len(self.blocks)
            if box.element in model.landmarks:
                box.landmark = model.landmarks[box.element]
            if box.pieces and (text := " ".join("".join(box.pieces).split())):
                box.text, box.size = text, size_of(text)
                box.link_size = min(box.link_size, box.size)
                self.blocks.append(box)
        self.sizes = [block.size for block in self.blocks]
        firsts = [*(box.first for box in self.boxes), len(self.blocks)]
        for box in self.boxes:
            box.last = firsts[box.end]
        records = {b.element: b for b in self.boxes[1:] if b.first < b.last and b.tag not in _TEXT_TAGS}
        for number, group in enumerate(Groups(model.body, records), 1):
            for member in () if group.is_part else group.members:
                records[member].group = number

    def ancestors(self, box: Box) -> Iterator[Box]:
        """The box itself, and then outward."""
        yield box
        while box.index:
            box = self.boxes[box.parent]
            yield box

    def children(self, box: Box) -> Iterator[Box]:
        index = box.index + 1
        while index < box.end:
            yield self.boxes[index]
            index = self.boxes[index].end

    def box_of(self, element: Element) -> Box | None:
        """The innermost box around an element. None if the clean-up has removed it."""
        boxes = self._by_element
        return boxes.get(element) or next(
            (boxes[outer] for outer in element.iterancestors() if outer in boxes), None
        )

    def size(self, box: Box) -> int:
        """Of its text with that of the boxes inside it."""
        return self._sizes[box.last] - self._sizes[box.first]

    def link_size(self, box: Box) -> int:
        return self._link_sizes[box.last] - self._link_sizes[box.first]

    @cached_property
    def groups(self) -> list[list[Box]]:
        """The repeated records that have several blocks each."""
        by_number: defaultdict[int, list[Box]] = defaultdict(list)
        for box in self.boxes:
            if box.group and box.last - box.first > 1:
                by_number[box.group].append(box)
        return [members for members in by_number.values() if len(members) > 1]

    @cached_property
    def _by_element(self) -> dict[Element, Box]:
        return {box.element: box for box in self.boxes}

    @cached_property
    def _sizes(self) -> list[int]:
        return [0, *accumulate(self.sizes)]

    @cached_property
    def _link_sizes(self) -> list[int]:
        return [0, *accumulate(block.link_size for block in self.blocks)]


def size_of(text: str) -> int:
    """UTF-8 bytes: unlike words or characters, they weigh Chinese and English about alike."""
    return len(text.encode())


def _read_boxes(body: Element, whole: Collection[Element]) -> list[Box]:
    boxes: list[Box] = []
    box, index = Box(body, "body", 0, 0), 0
    link = None
    looks = 0
    walk = etree.iterwalk(body, events=("start", "end"))
    for event, element in walk:
        if event == "start":
            tag, text = cast(str, element.tag), element.text
            if tag == "a" and len(element) and boxes and _is_card(element):
                box, index = Box(element, tag, index, len(boxes)), len(boxes)
                boxes.append(box)
            if tag in _PHRASE_TAGS and boxes:
                if tag == "a" and link is None and (target := element.get("href")) is not None:
                    link = element
                    box.links += 1
                    box.target = target
                elif tag == "img":
                    box.images += 1
                elif tag == "time":
                    box.has_time = True
                elif tag == "br":
                    box.pieces.append(" ")
                elif tag in _CODE_TAGS:
                    box.has_code = True
                if not box.inner_classes:
                    box.inner_classes = element.get("class", "")
            # A custom element is a wrapper, unless it is bare text or part of a paragraph.
            elif tag in BLOCK_TAGS or not boxes or (len(element) and box.tag != "p"):
                box, index = Box(element, tag, index, len(boxes)), len(boxes)
                boxes.append(box)
                looks += tag in _WHOLE_UNLESS
                if element in whole or (
                    tag in _WHOLE_UNLESS and looks <= _MAX_NESTED_LOOKS and _is_whole(box)
                ):
                    _read_whole(box)
                    walk.skip_subtree()
                    continue
        else:
            if element is box.element:
                box.end = len(boxes)
                if element is body:
                    break
                looks -= box.tag in _WHOLE_UNLESS
                link = None if element is link else link
                index = box.parent
                box = boxes[index]
                if box.pieces:
                    box.pieces.append(" ")
            elif element is link:
                link = None
            text = element.tail
        if text and (box.pieces or not text.isspace()):
            box.pieces.append(text)
            if link is not None:
                box.link_size += size_of(text.strip())
    return boxes


def _is_card(link: Element) -> bool:
    return link[0].tag in BLOCK_TAGS or link[-1].tag in BLOCK_TAGS


def _is_whole(box: Box) -> bool:
    if box.tag == "table" and next(box.element.iter("th"), None) is None:
        return False
    return next(box.element.iterdescendants(*_WHOLE_UNLESS[box.tag]), None) is None


def _read_whole(box: Box) -> None:
    element = box.element
    box.pieces.append(" ".join(element.itertext()))
    box.items = len(list(element.iter("li", "tr")))
    if links := list(element.iter("a")):
        labels = ["".join(link.itertext()) if len(link) else link.text or "" for link in links]
        box.links = len(links)
        box.link_size = size_of(" ".join(" ".join(labels).split()))
        box.target = links[-1].get("href", "")
