"""Reads a tree, in one pass, as nested boxes. A box with text of its own is a block."""

from lxml import etree

from aget.extraction.tree import BLOCK_TAGS, Element

_PHRASE_TAGS = frozenset(
    "a abbr acronym aget-math b bdi bdo big br cite code data del dfn em font i img ins kbd label mark nobr "
    "picture q rp rt ruby s samp small span strike strong sub sup time tt u var wbr".split()
)
_BOLD_TAGS = frozenset(("b", "strong"))
_CODE_TAGS = frozenset(("code", "tt", "kbd", "samp", "var", "aget-math"))
_NAMING_ATTRIBUTES = ("id", "role", "itemprop", "aria-label")


class Box:
    """A block-level element. Its counts leave out the boxes inside it."""

    __slots__ = (
        "anchors bold classes code element end first images inner_classes last link_size links names "
        "parent pieces size tag text"
    ).split()

    def __init__(self, element: Element, tag: str, parent: int) -> None:
        self.element = element
        self.tag = tag
        self.parent = parent
        """An index into the page's boxes; the body is its own parent."""
        self.end = 0
        """The index of the first box after this one's descendants."""
        self.first = self.last = 0
        """The slice of the page's blocks that lie in this box, itself included."""
        self.classes = self.names = self.inner_classes = self.text = ""
        self.pieces: list[str] = []
        self.size = self.link_size = self.links = self.anchors = self.images = self.bold = self.code = 0
        if attributes := element.keys():
            self.classes = element.get("class", "")
            for name in attributes:
                if name in _NAMING_ATTRIBUTES:
                    self.names += " " + element.get(name, "")


class Page:
    """The boxes and blocks of a body, in document order."""

    def __init__(self, body: Element) -> None:
        self.boxes = _read_boxes(body)
        self.blocks: list[Box] = []
        for box in self.boxes:
            box.first = len(self.blocks)
            if box.pieces and (text := " ".join("".join(box.pieces).split())):
                box.text, box.size = text, size_of(text)
                box.link_size = min(box.link_size, box.size)
                self.blocks.append(box)
        firsts = [*(box.first for box in self.boxes), len(self.blocks)]
        for box in self.boxes:
            box.last = firsts[box.end]


def size_of(text: str) -> int:
    """UTF-8 bytes: unlike words or characters, they weigh Chinese and English about alike."""
    return len(text.encode())


def _read_boxes(body: Element) -> list[Box]:
    boxes: list[Box] = []
    box, index = Box(body, "body", 0), 0
    link = None
    for event, element in etree.iterwalk(body, events=("start", "end")):
        if event == "start":
            tag = str(element.tag)
            if tag in _PHRASE_TAGS and boxes:
                if tag == "a" and link is None and (target := element.get("href")) is not None:
                    link = element
                    box.links += 1
                    box.anchors += target.startswith("#")
                elif tag == "img":
                    box.images += 1
                elif tag == "br":
                    box.pieces.append(" ")
                elif tag in _BOLD_TAGS:
                    box.bold += 1
                elif tag in _CODE_TAGS:
                    box.code += 1
                if not box.inner_classes:
                    box.inner_classes = element.get("class", "")
            # A custom element is a wrapper, unless it is bare text or part of a paragraph.
            elif tag in BLOCK_TAGS or not boxes or (len(element) and box.tag != "p"):
                box, index = Box(element, tag, index), len(boxes)
                boxes.append(box)
            text = element.text
        else:
            if element is box.element:
                box.end = len(boxes)
                if element is body:
                    break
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
