"""What anydoc passes over in a PPTX file: where each slide begins, and raised text."""

from lxml import etree

from aget.documents.office import marks
from aget.documents.office.package import Additions, Package, attribute

_MAIN = "ppt/presentation.xml"
_DRAWING = "http://schemas.openxmlformats.org/drawingml/2006/main"


def prepare(package: Package) -> Additions:
    related = package.related(_MAIN)
    for number, entry in enumerate(package.xml(_MAIN).iterfind("{*}sldIdLst/{*}sldId"), 1):
        slide = package.xml(name := related.get(attribute(entry, "id"), ""))
        if (shapes := slide.find("{*}cSld/{*}spTree")) is None:
            continue
        for setting in slide.iterfind(".//{*}r/{*}rPr[@baseline]"):
            for text in setting.itersiblings("{*}t"):
                text.text = marks.shifted(text.text, setting.get("baseline", ""))
        label = f"{marks.SLIDE}Slide {number}{' (hidden)' if slide.get('show') in ('0', 'false') else ''}"
        shape = (
            f'<sp xmlns="{etree.QName(shapes).namespace}" xmlns:a="{_DRAWING}">'
            f"<txBody><a:p><a:r><a:t>{label}</a:t></a:r></a:p></txBody></sp>"
        )
        shapes.insert(0, etree.fromstring(shape))
        package.replace(name, slide)
    return Additions()
