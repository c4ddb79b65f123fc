"""What anydoc passes over in ODT and ODP files: hidden and raised text, comments and slide numbers."""

from lxml import etree

from aget.documents.office import marks
from aget.documents.office.package import Additions, Package, attribute
from aget.html.tree import Element

MAIN = "content.xml"
_SPACE = "urn:oasis:names:tc:opendocument:xmlns:{}:1.0"


def prepare(package: Package) -> Additions:
    if len(root := package.xml(MAIN)):
        _show_spans(root)
        _inline_comments(root)
        _number_slides(root)
        package.replace(MAIN, root)
    return Additions()


def styles_by(root: Element, setting: str) -> dict[str, str]:
    """The value of a setting in each style that has it, by the style's name."""
    return {
        attribute(style, "name"): value
        for style in root.iterfind("{*}automatic-styles/{*}style")
        for settings in style
        if (value := attribute(settings, setting))
    }


def text_of(element: Element) -> str:
    return " ".join("".join(map(str, part.itertext())) for part in element.iterchildren("{*}p", "{*}list"))


def _show_spans(root: Element) -> None:
    shifts, displays = styles_by(root, "text-position"), styles_by(root, "display")
    for span in list(root.iter("{*}span")):
        style = attribute(span, "style-name")
        if displays.get(style) == "none":
            span.clear(keep_tail=True)
        span.text = marks.shifted(span.text, shifts.get(style, "").partition(" ")[0])


def _inline_comments(root: Element) -> None:
    for comment in root.findall(".//{*}annotation"):
        text = marks.comment(comment.findtext("{*}creator") or "", text_of(comment))
        comment.clear(keep_tail=True)
        comment.tag, comment.text = f"{{{_SPACE.format('text')}}}span", text


def _number_slides(root: Element) -> None:
    # As a title, since anydoc puts a slide's titles before its other text.
    for number, slide in enumerate(root.iterfind("{*}body/{*}presentation/{*}page"), 1):
        frame = (
            f'<frame xmlns="{_SPACE.format("drawing")}" xmlns:p="{_SPACE.format("presentation")}" '
            f'p:class="title"><text-box><p xmlns="{_SPACE.format("text")}">{marks.SLIDE}Slide {number}</p>'
            "</text-box></frame>"
        )
        slide.insert(0, etree.fromstring(frame))
