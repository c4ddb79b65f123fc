"""Reads an ODP file."""

import cmath
import re
from collections.abc import Iterable, Iterator

from aget.documents.office.model import Block, Comment, Image, OfficeDocument, Paragraph, paragraph
from aget.documents.office.opendocument.odt import content_of, held_text
from aget.documents.office.opendocument.styles import Look
from aget.documents.office.opendocument.text import DRAWING, TextReader
from aget.documents.office.package import Package, attribute, attributes, name_of
from aget.documents.office.slides.deck import Slide, SlideShape, box_around, corners_of, document_of
from aget.documents.office.slides.order import Bounds
from aget.documents.office.writer import is_shown
from aget.errors import damaged_file
from aget.html.tree import Element

_MARGINS = ("header", "footer", "date-time")
_POINTS = {"cm": 72 / 2.54, "mm": 72 / 25.4, "in": 72, "pc": 12, "px": 0.75}
_LENGTH = re.compile(r"(-?[0-9]{0,9}\.?[0-9]+(?:[eE]-[0-9]+)?)([a-z]*)")
_STEP = re.compile(r"(rotate|translate) ?\(([^()]*)\)")
_UNSEEN = ("none", "printer")


def read(package: Package) -> OfficeDocument:
    reader = _OdpReader(package)
    return document_of(reader.slides(), reader.warnings)


class _OdpReader:
    def __init__(self, package: Package) -> None:
        content, self._common = content_of(package), package.xml("styles.xml")
        if (body := content.find("{*}body/{*}presentation")) is None:
            raise damaged_file("file")
        self._body = body
        self._text = TextReader(package, content)
        self.warnings = self._text.warnings
        # The masters have automatic styles of their own, whose names may be those of the slides' styles.
        self._master_text = TextReader(package, self._common)
        layers = self._common.iterfind("{*}master-styles/{*}layer-set/{*}layer")
        self._hidden_layers = {
            attribute(each, "name") for each in layers if attribute(each, "display") in _UNSEEN
        }

    def slides(self) -> Iterator[Slide]:
        pages = self._body.findall("{*}page")
        masters = _by_name(self._common.iterfind("{*}master-styles/{*}master-page"))
        layouts = _by_name(self._common.iterfind("{*}automatic-styles/{*}page-layout"))
        margins = _by_name(self._body.iterchildren(*(f"{{*}}{kind}-decl" for kind in _MARGINS)))
        self._fill_in(pages, masters.values())
        drawn: set[Element] = set()
        for page in pages:
            settings = self._text.styles.settings("drawing-page", attribute(page, "style-name"))
            shapes, size = list(self._shapes(page, self._text)), {}
            if (master := masters.get(attribute(page, "master-page-name"))) is not None:
                layout = layouts.get(attribute(master, "page-layout-name"), master)
                size = next(map(attributes, layout.iterfind("{*}page-layout-properties")), {})
                if master not in drawn and settings.get("background-objects-visible") != "false":
                    drawn.add(master)
                    shapes += self._shapes(master, self._master_text)
                for frame in master:
                    kind = attribute(frame, "class")
                    if kind in _MARGINS and settings.get(f"display-{kind}") != "false":
                        declared = margins.get(attribute(page, f"use-{kind}-name"))
                        text = "" if declared is None else declared.text or ""
                        shapes.append(SlideShape([paragraph(text)], _box(frame), is_repeated=True))
            slide = Slide(shapes, (_length(size.get("page-width", "")), _length(size.get("page-height", ""))))
            slide.is_hidden = settings.get("visibility") == "hidden"
            for notes in page.iterfind("{*}notes"):
                slide.notes += self._shapes(notes, self._text)
            for comment in page.iterfind("{*}annotation"):
                slide.comments.append(
                    Comment(comment.findtext("{*}creator") or "", self._text.blocks(comment))
                )
            for prompt in [each for each in page.iter("{*}frame") if _is_prompt(each)]:
                prompt.clear()
            slide.held = held_text(page)
            yield slide

    def _fill_in(self, pages: list[Element], masters: Iterable[Element]) -> None:
        """A field holds only a prompt for the slide's number, and a link names a slide by its title."""
        anchors = {f"#{attribute(page, 'name')}": f"#slide-{n}" for n, page in enumerate(pages, 1)}
        for link in self._body.iter("{*}a", "{*}event-listener"):
            for key, address in link.items():
                if address in anchors:
                    link.set(key, anchors[address])
        for number, page in (*enumerate(pages, 1), *(("", master) for master in masters)):
            for field in page.iter("{*}page-number", "{*}page-count"):
                field.text = str(number if name_of(field) == "page-number" else number and len(pages))

    def _shapes(self, parent: Element, text: TextReader, is_hidden: bool = False) -> Iterator[SlideShape]:
        is_master = text is self._master_text
        for shape in parent.iterchildren(f"{DRAWING}*"):
            own = attributes(shape)
            hides = is_hidden or own.get("display") in _UNSEEN or own.get("layer") in self._hidden_layers
            kind = own.get("class", "")
            if name_of(shape) in ("g", "a"):
                yield from self._shapes(shape, text, hides)
            # Every placeholder of a master holds a prompt.
            elif not (_is_prompt(shape) or (is_master and (kind or hides))):
                is_repeated = is_master or kind in _MARGINS
                yield SlideShape(_blocks(shape, text), _box(shape), kind == "title", hides, is_repeated)


def _is_prompt(shape: Element) -> bool:
    """Whether it is an empty placeholder, or one for the slide's number."""
    return attribute(shape, "placeholder") == "true" or attribute(shape, "class") == "page-number"


def _blocks(shape: Element, text: TextReader) -> list[Block]:
    clicks = [*shape.iterancestors("{*}a"), *shape.iterfind("{*}event-listeners/*")]
    style, look = attribute(shape, "style-name"), Look(link=attribute(clicks[0], "href") if clicks else "")
    for family in ("graphic", "presentation"):
        look = text.styles.styled(look, family, style)
    # A frame's children are forms of one thing, with the best first.
    content = shape.find("{*}text-box") if name_of(shape) == "frame" else shape
    blocks = text.blocks([shape]) if content is None else text.blocks(content, look)
    description = shape.findtext("{*}desc") or shape.findtext("{*}title") or ""
    return blocks if any(map(is_shown, blocks)) else [*blocks, Paragraph([Image(description)])]


def _by_name(elements: Iterable[Element]) -> dict[str, Element]:
    return {attribute(element, "name"): element for element in elements}


def _length(text: str) -> float:
    """In points."""
    return float(found[1]) * _POINTS.get(found[2], 1) if (found := _LENGTH.match(text)) else 0


def _box(shape: Element) -> Bounds:
    own = attributes(shape)

    def point(x: str, y: str) -> complex:
        return complex(_length(own.get(x, "")), _length(own.get(y, "")))

    if "x1" in own:
        corners = [point("x1", "y1"), point("x2", "y2")]
    else:
        corners = corners_of(point("x", "y"), point("width", "height"))
    for step, values in _STEP.findall(own.get("transform", "")):
        first, second, *_ = *map(_length, values.replace(",", " ").split()), 0, 0
        turn, shift = (cmath.rect(1, -first), 0j) if step == "rotate" else (1, complex(first, second))
        corners = [corner * turn + shift for corner in corners]
    return box_around(corners)
