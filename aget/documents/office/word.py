"""What anydoc passes over in a DOCX file: hidden and raised text, comments, headers and footers."""

from lxml import etree

from aget.documents.office import marks
from aget.documents.office.package import Additions, Package, attribute
from aget.html.tree import Element

_MAIN = "word/document.xml"
_OFF = ("0", "false", "off")


def prepare(package: Package) -> Additions:
    for name in (_MAIN, "word/footnotes.xml", "word/endnotes.xml"):
        if not len(root := package.xml(name)):
            continue
        _show_as_word_does(root)
        if (body := root.find("{*}body")) is not None:
            _add_comments(body, package.xml("word/comments.xml"))
            _add_margins(body, package)
        package.replace(name, root)
    return Additions()


def _show_as_word_does(root: Element) -> None:
    for setting in root.iterfind(".//{*}r/{*}rPr/{*}vanish"):
        if attribute(setting, "val") not in _OFF:
            for text in next(setting.iterancestors("{*}r")).iter("{*}t"):
                text.text = ""
    for setting in root.iterfind(".//{*}r/{*}rPr/{*}vertAlign"):
        for text in next(setting.iterancestors("{*}r")).iter("{*}t"):
            text.text = marks.shifted(text.text, attribute(setting, "val"))


def _add_comments(body: Element, comments: Element) -> None:
    """Each follows the words that it is about."""
    by_id = {attribute(comment, "id"): comment for comment in comments.iter("{*}comment")}
    for reference in list(body.iter("{*}commentReference")):
        if (comment := by_id.pop(attribute(reference, "id"), None)) is not None:
            text = etree.Element(etree.QName(etree.QName(body).namespace, "t"))
            text.set("{http://www.w3.org/XML/1998/namespace}space", "preserve")
            text.text = marks.comment(attribute(comment, "author"), _text_of(comment))
            reference.addnext(text)


def _add_margins(body: Element, package: Package) -> None:
    """Each different header and footer, once. They often hold a file's number, or "Confidential"."""
    related, space = package.related(_MAIN), etree.QName(body).namespace
    for kind in ("header", "footer"):
        parts = (related.get(attribute(link, "id"), "") for link in body.iter(f"{{*}}{kind}Reference"))
        for words in dict.fromkeys(_text_of(package.xml(part)) for part in dict.fromkeys(parts)):
            if any(map(str.isalpha, words)):
                element = body
                for tag in "prt":
                    element = etree.SubElement(element, etree.QName(space, tag))
                element.text = f"Page {kind}: {words}"


def _text_of(root: Element) -> str:
    _show_as_word_does(root)
    etree.strip_elements(root, "{*}Fallback")  # A second copy of each text box.
    pieces = (part.text or " " for part in root.iter("{*}p", "{*}t", "{*}tab", "{*}br"))
    return " ".join("".join(pieces).split())
