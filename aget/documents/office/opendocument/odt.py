"""Reads an ODT file: its body, and the headers and footers of its pages."""

from lxml import etree

from aget.documents.office.model import OfficeDocument
from aget.documents.office.opendocument.styles import Styles, has_background
from aget.documents.office.opendocument.text import TextReader
from aget.documents.office.package import Package, attribute, attributes, name_of
from aget.errors import damaged_file, locked_file
from aget.html.tree import Element

_NOT_ON_PAGES = "tracked-changes forms binary-data object script number note-citation".split()


def content_of(package: Package) -> Element:
    if package.xml("META-INF/manifest.xml").find(".//{*}encryption-data") is not None:
        raise locked_file("file")
    return package.whole_xml("content.xml")


def read(package: Package) -> OfficeDocument:
    content, common = content_of(package), package.whole_xml("styles.xml", is_optional=True)
    if (body := content.find("{*}body")) is None:
        raise damaged_file("file")
    styles = Styles(common, content)
    pages = _pages(body, common, styles)
    look = styles.default_look()._replace(is_on_white=not _has_backdrop(body, pages, common, styles))
    reader = TextReader(package, content, styles)
    document = OfficeDocument(reader.blocks(body, look), warnings=reader.warnings)
    # The automatic styles of each part are its own, though their names are the same.
    reader = TextReader(package, common, Styles(common))
    margins = [each for page in pages for each in page if attribute(each, "display") != "false"]
    for kind, found in (("header", document.headers), ("footer", document.footers)):
        found += (reader.blocks(each) for each in margins if name_of(each).startswith(kind))
    document.held = held_text(body)
    return document


def _pages(body: Element, common: Element, styles: Styles) -> list[Element]:
    """The master pages that are in use."""
    pages = {attribute(page, "name"): page for page in common.iterfind("{*}master-styles/{*}master-page")}
    names = [
        styles.settings(
            "table" if name_of(each) == "table" else "paragraph", attribute(each, "style-name")
        ).get("master-page-name", "")
        for each in body.iter("{*}p", "{*}h", "{*}table")
    ]
    if not any(names[:1]):
        names.insert(0, "Standard" if "Standard" in pages else next(iter(pages), ""))
    used = []
    for name in names:
        while (page := pages.pop(name, None)) is not None:
            used.append(page)
            name = attribute(page, "next-style-name")
    return used


def _has_backdrop(body: Element, pages: list[Element], common: Element, styles: Styles) -> bool:
    """Whether a page's colour, a picture or a shape may lie behind text, so that white letters show."""
    layouts = common.iter("{*}page-layout-properties", "{*}drawing-page-properties", "{*}background-image")
    if any(has_background(attributes(each)) for each in layouts):
        return True
    drawings = (
        each for root in (body, *pages) for each in root.xpath(".//*[@*[local-name()='anchor-type']]")
    )
    return any(attribute(each, "anchor-type") != "as-char" for each in drawings)


def held_text(body: Element) -> str:
    """All text that the body's paragraphs store, found without the reader. This spoils the tree."""
    etree.strip_elements(body, *(f"{{*}}{name}" for name in _NOT_ON_PAGES), with_tail=False)
    about = [*body.iterfind(".//{*}annotation/*"), *body.iter("{*}desc", "{*}title")]
    for each in about:
        if "xmlns:text:" not in str(each.tag):
            each.text = None
    texts: list[str] = []
    for paragraph in reversed(list(body.iter("{*}p", "{*}h"))):  # Each inner one is taken first.
        texts += map(str, paragraph.itertext())
        paragraph.clear(keep_tail=True)
    return " ".join(texts)
