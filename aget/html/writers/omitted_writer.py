"""Writes out what the main content leaves out, so that a wrong choice costs no second fetch."""

import copy

from lxml import etree

from aget.extraction import literal
from aget.extraction.document import OmittedPart
from aget.html import tree
from aget.html.cleanup.invisible import without_invisible_characters
from aget.html.links import Resolver
from aget.html.main_content.blocks import Box
from aget.html.main_content.omitted import gather
from aget.html.main_content.pruning import Pruning
from aget.html.writers.writing import write
from aget.jobs.content import ContentOptions


def write_omitted(pruning: Pruning, resolve: Resolver, options: ContentOptions) -> list[OmittedPart]:
    dropped = gather(pruning.page, pruning.boxes, [box.text for box in pruning.emptied])
    plain = (
        ContentOptions(backend_option=options.backend_option)
        if options.markdown_converter or options.content_format != "markdown"
        else options
    )
    parts = [OmittedPart("part", part.label, _markdown(part.boxes, resolve, plain)) for part in dropped.parts]
    parts.append(OmittedPart("scraps", "Short lines", "\n\n".join(map(_line, dict.fromkeys(dropped.scraps)))))
    lines = (line for box in dropped.navigation for line in _menu_lines(pruning, box, resolve))
    parts.append(OmittedPart("navigation", "Navigation", "\n".join(dict.fromkeys(lines))))
    return [
        OmittedPart(kind, *map(without_invisible_characters, texts)) for kind, *texts in parts if texts[1]
    ]


def _markdown(boxes: list[Box], resolve: Resolver, options: ContentOptions) -> str:
    """A part is one section, so its own headings become bold lines."""
    holder = etree.Element("div")
    for box in boxes:
        holder.append(part := copy.deepcopy(box.element))
        part.tail = None
    for heading in holder.iter(*tree.HEADINGS):
        heading.tag = "summary"
    return write([holder], resolve, options)[0]


def _line(text: str) -> str:
    """Never the start of a heading or a fence."""
    return ("\\" if text[0] in "#=-" else "") + literal.text(text)


def _menu_lines(pruning: Pruning, box: Box, resolve: Resolver) -> list[str]:
    """Menus are most of what is left out, and the whole writer would take too long over them."""
    blocks = pruning.page.blocks[box.first : box.last]
    lines = [f"- {literal.text(block.text)}" for block in blocks if 2 * block.link_size < block.size]
    for link in box.element.iter("a"):
        href = link.get("href", "#")
        if (
            href[:1] != "#"
            and (label := tree.text_of(link).strip())
            and (url := resolve(href))
            and url.startswith("http")
        ):
            lines.append(f"- {literal.link(label, url)}")
    return lines
