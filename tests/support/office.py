"""Writes small office files and books."""

import io
import zipfile

_FORMATS = "http://schemas.openxmlformats.org"
_RELATION = f"{_FORMATS}/officeDocument/2006/relationships"
_SPACES = (
    f'xmlns:w="{_FORMATS}/wordprocessingml/2006/main" xmlns:p="{_FORMATS}/presentationml/2006/main" '
    f'xmlns:a="{_FORMATS}/drawingml/2006/main" xmlns:r="{_RELATION}" xmlns="{_FORMATS}/spreadsheetml/2006/main"'
)


def archive(parts):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as file:
        for name, content in parts.items():
            file.writestr(name, content)
    return buffer.getvalue()


def _part(tag, inner):
    return f"<{tag} {_SPACES}>{inner}</{tag}>"


def _relations(targets):
    """From (kind, target) pairs. The target is also the id."""
    links = "".join(
        f'<Relationship Id="{to}" Type="{_RELATION}/{kind}" Target="{to}"/>' for kind, to in targets
    )
    return f'<Relationships xmlns="{_FORMATS}/package/2006/relationships">{links}</Relationships>'


def _package(main, content, related, more=None):
    """`related` maps (kind, name) to the content of a part beside the main one."""
    folder, name = main.split("/")
    parts = {f"{folder}/{target}": part for (_, target), part in related.items()}
    links = {
        "_rels/.rels": _relations([("officeDocument", main)]),
        f"{folder}/_rels/{name}.rels": _relations(related),
    }
    return archive({main: content} | parts | links | (more or {}))


def run(text, settings=""):
    return f'<w:r><w:rPr>{settings}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(*runs, settings=""):
    return f"<w:p><w:pPr>{settings}</w:pPr>{''.join(runs)}</w:p>"


def docx(*blocks, **parts):
    related = {(kind, f"{kind}.xml"): _part(f"w:{kind}", inner) for kind, inner in parts.items()}
    return _package("word/document.xml", _part("w:document", f"<w:body>{''.join(blocks)}</w:body>"), related)


def xlsx(own_format="0", **sheets):
    """A cell is a text, or a number with a built-in format (23 is its own). A name with _ in front is hidden."""

    def cell(value):
        if isinstance(value, str):
            return f'<c t="inlineStr"><is><t>{value}</t></is></c>'
        return f'<c s="{value[1]}"><v>{value[0]}</v></c>'

    formats = "".join(f'<xf numFmtId="{number}"/>' for number in [*range(23), 164])
    styles = (
        f"<numFmts><numFmt numFmtId='164' formatCode='{own_format}'/></numFmts><cellXfs>{formats}</cellXfs>"
    )
    related, entries = {("styles", "styles.xml"): _part("styleSheet", styles)}, ""
    for name, rows in sheets.items():
        cells = "".join(f"<row>{''.join(map(cell, row))}</row>" for row in rows)
        related["worksheet", f"{name}.xml"] = _part("worksheet", f"<sheetData>{cells}</sheetData>")
        entries += (
            f'<sheet name="{name}" r:id="{name}.xml" state="{"hidden" if name[0] == "_" else "visible"}"/>'
        )
    return _package("xl/workbook.xml", _part("workbook", f"<sheets>{entries}</sheets>"), related)


def workbook(sheet, related=None, more=None, head=""):
    """An XLSX file with one sheet, S, from its XML. `related` maps the kind of each further part to its XML."""
    parts = {(kind, f"{kind}.xml"): _part("root", inner) for kind, inner in (related or {}).items()}
    beside = {f"xl/{kind}.xml": _part("root", inner) for kind, inner in (more or {}).items()}
    beside["xl/_rels/s.xml.rels"] = _relations((kind, f"{kind}.xml") for kind in more or {})
    main = _part("workbook", f'{head}<sheets><sheet name="S" r:id="s.xml"/></sheets>')
    return _package(
        "xl/workbook.xml", main, parts | {("worksheet", "s.xml"): _part("worksheet", sheet)}, beside
    )


def binary_workbook(sheet, **related):
    """An XLSB file with one sheet, S. A part is a list of records, each a kind and its bytes."""

    def part(records):
        def number(value):
            return bytes([value]) if value < 128 else bytes([value & 127 | 128, value >> 7])

        return b"".join(number(kind) + number(len(data)) + data for kind, data in records)

    parts = {
        (kind, f"{kind}.bin"): part(records) for kind, records in (related | {"worksheet": sheet}).items()
    }
    main = [
        (131, b""),
        (143, b""),
        (156, bytes(8) + wide("worksheet.bin") + wide("S")),
        (144, b""),
        (132, b""),
    ]
    return _package("xl/workbook.bin", part(main), parts)


def wide(text):
    return len(text).to_bytes(4, "little") + text.encode("utf-16-le")


def pptx(*slides):
    """Each slide is a title, a text and notes."""

    def shapes(**texts):
        found = "".join(
            f'<p:sp><p:nvSpPr><p:nvPr><p:ph type="{kind}"/></p:nvPr></p:nvSpPr>'
            f"<p:txBody><a:p><a:r><a:t>{text}</a:t></a:r></a:p></p:txBody></p:sp>"
            for kind, text in texts.items()
        )
        return f"<p:cSld><p:spTree>{found}</p:spTree></p:cSld>"

    related, more = {}, {}
    for number, (title, text, notes) in enumerate(slides):
        related["slide", f"s{number}.xml"] = _part("p:sld", shapes(title=title, body=text))
        more[f"ppt/n{number}.xml"] = _part("p:notes", shapes(body=notes))
        more[f"ppt/_rels/s{number}.xml.rels"] = _relations([("notesSlide", f"n{number}.xml")])
    entries = "".join(f'<p:sldId r:id="{name}"/>' for _, name in related)
    main = _part("p:presentation", f"<p:sldIdLst>{entries}</p:sldIdLst>")
    return _package("ppt/presentation.xml", main, related, more)


def deck(*slides, layout="", master=("", ""), settings="", comments=""):
    """A PPTX file from the shapes of each slide. The master is its shapes and its styles."""

    def page(tag, shapes, after=""):
        return f"<{tag} {_SPACES} {settings}><p:cSld><p:spTree>{shapes}</p:spTree></p:cSld>{after}</{tag}>"

    related = {("slide", f"s{number}.xml"): page("p:sld", shapes) for number, shapes in enumerate(slides)}
    links = _relations([("slideLayout", "layout.xml"), ("comments", "comments.xml")])
    more = {f"ppt/_rels/{name}.rels": links for _, name in related} | {
        "ppt/layout.xml": page("p:sldLayout", layout),
        "ppt/_rels/layout.xml.rels": _relations([("slideMaster", "master.xml")]),
        "ppt/master.xml": page("p:sldMaster", *master),
        "ppt/comments.xml": _part("p:cmLst", comments),
    }
    entries = "".join(f'<p:sldId r:id="{name}"/>' for _, name in related)
    related["commentAuthors", "authors.xml"] = _part("p:cmAuthorLst", '<p:cmAuthor id="0" name="Ann"/>')
    main = _part("p:presentation", f'<p:sldIdLst>{entries}</p:sldIdLst><p:sldSz cx="200" cy="100"/>')
    return _package("ppt/presentation.xml", main, related, more)


def opendocument(kind, body, styles=""):
    """The kind is text, spreadsheet or presentation."""
    names = {name: name for name in ("office", "text", "table", "style", "presentation")} | {
        "draw": "drawing"
    }
    spaces = " ".join(
        f'xmlns:{key}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for key, n in names.items()
    )
    content = (
        f"<office:document-content {spaces}><office:automatic-styles>{styles}</office:automatic-styles>"
        f"<office:body><office:{kind}>{body}</office:{kind}></office:body></office:document-content>"
    )
    return archive({"mimetype": f"application/vnd.oasis.opendocument.{kind}", "content.xml": content})


def epub(title, body, more=None):
    book = (
        '<package xmlns="http://www.idpf.org/2007/opf" xmlns:dc="http://purl.org/dc/elements/1.1/">'
        f"<metadata><dc:title>{title}</dc:title></metadata>"
        '<manifest><item id="a" href="a.xhtml" media-type="application/xhtml+xml"/></manifest>'
        '<spine><itemref idref="a"/></spine></package>'
    )
    return archive(
        {
            "mimetype": "application/epub+zip",
            "META-INF/container.xml": '<container><rootfiles><rootfile full-path="b.opf"/></rootfiles></container>',
            "b.opf": book,
            "a.xhtml": f'<html xmlns="http://www.w3.org/1999/xhtml"><body>{body}</body></html>',
        }
        | (more or {})
    )
