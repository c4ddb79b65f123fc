"""What anydoc passes over in an OpenDocument file: where each slide begins, and raised text."""

from lxml import etree

from aget.extraction.office import marks
from aget.extraction.office.package import Package, attribute
from aget.extraction.tree import Element

_MAIN = "content.xml"
_SPACE = "urn:oasis:names:tc:opendocument:xmlns:{}:1.0"


def prepare(package: Package) -> list[str]:
    if len(root := package.xml(_MAIN)):
        _mark_positions(root)
        _number_slides(root)
        package.replace(_MAIN, root)
    return []


def _mark_positions(root: Element) -> None:
    shifts = {
        attribute(style, "name"): attribute(setting, "text-position").partition(" ")[0]
        for style in root.iter("{*}style")
        for setting in style.iterchildren("{*}text-properties")
    }
    for span in root.iter("{*}span"):
        span.text = marks.shifted(span.text, shifts.get(attribute(span, "style-name"), ""))


def _number_slides(root: Element) -> None:
    for number, slide in enumerate(root.iterfind("{*}body/{*}presentation/{*}page"), 1):
        frame = (
            f'<frame xmlns="{_SPACE.format("drawing")}"><text-box>'
            f'<p xmlns="{_SPACE.format("text")}">{marks.SLIDE}Slide {number}</p></text-box></frame>'
        )
        slide.insert(0, etree.fromstring(frame))
