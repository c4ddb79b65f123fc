"""Turns the slides of any format into a document: a heading for each, and its shapes in reading order."""

import unicodedata
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from aget.documents.office.check import missing_text
from aget.documents.office.drawing_text import one_line
from aget.documents.office.model import (
    Anchor,
    Block,
    Comment,
    Html,
    OfficeDocument,
    Paragraph,
    Quote,
    TextRun,
)
from aget.documents.office.slides.order import Bounds, reading_order
from aget.documents.office.writer import is_shown, plain_text

NOWHERE = Bounds(0, 0, 0, 0)

_MAX_NAMED_SLIDES = 20


class SlideShape(NamedTuple):
    blocks: list[Block]
    box: Bounds = NOWHERE
    is_title: bool = False
    is_hidden: bool = False
    is_repeated: bool = False  # As a footer is, or what the master draws.


@dataclass(slots=True)
class Slide:
    shapes: list[SlideShape]
    size: tuple[float, float]
    held: str = ""  # The text that the file stores for it.
    is_hidden: bool = False
    notes: list[SlideShape] = field(default_factory=list)
    comments: list[Comment] = field(default_factory=list)


def box_around(corners: Iterable[complex]) -> Bounds:
    """Points are complex numbers, which turn by multiplication."""
    xs, ys = zip(*((corner.real, corner.imag) for corner in corners), strict=True)
    return Bounds(min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys))


def corners_of(start: complex, size: complex) -> list[complex]:
    return [start, start + size.real, start + size.imag * 1j, start + size]


def document_of(slides: Iterable[Slide], warnings: list[str]) -> OfficeDocument:
    document = OfficeDocument([], warnings=warnings)
    # The check takes in what is left out on purpose.
    found: list[Block] = []
    held = []
    given: set[str] = set()
    with_hidden = []
    for number, slide in enumerate(slides, 1):
        if any(shape.is_hidden and plain_text(shape.blocks).strip() for shape in slide.shapes):
            with_hidden.append(str(number))
        found += (block for shape in (*slide.shapes, *slide.notes) for block in shape.blocks)
        found.append(Paragraph([*slide.comments]))
        held.append(slide.held)
        shapes = _shown(slide.shapes, given)
        title = next((shape for shape in shapes if shape.is_title), None)
        name = f"Slide {number}{' (hidden)' * slide.is_hidden}"
        words = [TextRun(": "), *one_line(title.blocks)] if title else []
        shapes = [shape for shape in shapes if shape is not title]
        document.blocks += (
            Paragraph([Anchor(f"slide-{number}"), TextRun(name), *words], heading=2),
            *_in_order([shape for shape in shapes if not _is_off(shape.box, *slide.size)]),
            Quote(
                _in_order([shape for shape in shapes if _is_off(shape.box, *slide.size)]), "Off the slide:"
            ),
            Quote(_in_order(_shown(slide.notes, given)), "Notes:"),
            *(Paragraph([comment]) for comment in slide.comments if plain_text(comment.blocks).strip()),
        )
    if with_hidden:
        named = ", ".join(with_hidden[:_MAX_NAMED_SLIDES]) + " and more" * (
            len(with_hidden) > _MAX_NAMED_SLIDES
        )
        where = f"slide{'s' * (len(with_hidden) > 1)} {named}"
        document.warnings.append(f"The text of hidden shapes is left out, on {where}.")
    document.warnings += missing_text(OfficeDocument(found, held=" ".join(held)))
    return document


def _shown(shapes: list[SlideShape], given: set[str]) -> list[SlideShape]:
    """`given` gathers the texts that repeat, so that each is given only once."""
    shown = []
    for shape in shapes:
        if shape.is_hidden or not (blocks := list(filter(is_shown, shape.blocks))):
            continue
        if shape.is_repeated:
            if not (text := " ".join(plain_text(blocks).split())) or text in given:
                continue
            given.add(text)
        # The headings of an embedded file must not end the slide's section.
        blocks = [Quote([block], "Embedded file:") if isinstance(block, Html) else block for block in blocks]
        shown.append(shape._replace(blocks=blocks))
    return shown


def _is_off(box: Bounds, width: float, height: float) -> bool:
    is_past = box.left > width > 0 or box.top > height > 0
    return is_past or box.left + box.width < 0 or box.top + box.height < 0


def _in_order(shapes: list[SlideShape]) -> list[Block]:
    texts = [plain_text(shape.blocks) for shape in shapes]
    ways = [unicodedata.bidirectional(letter) for text in texts if not text.isascii() for letter in text]
    from_right = 2 * (ways.count("R") + ways.count("AL")) > sum(map(str.isalpha, "".join(texts)))
    looks = [_look(shape.blocks[0], text) for shape, text in zip(shapes, texts, strict=True)]
    order = reading_order([shape.box for shape in shapes], looks, from_right)
    return [block for place in order for block in shapes[place].blocks]


def _look(first: Block, text: str) -> Hashable:
    if not isinstance(first, Paragraph):
        return None
    is_bold = all(each.font.bold for each in first.inlines if isinstance(each, TextRun) and each.text.strip())
    is_figure = sum(map(str.isdigit, text)) > sum(map(str.isalpha, text)) / 2
    return is_bold, is_figure, first.item is None, "\n" in text
