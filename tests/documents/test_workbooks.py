import io
import zipfile
from struct import pack

import pytest

from aget.documents.office import long_tables
from aget.documents.office.workbooks import model
from aget.documents.office.workbooks.reading import rows_of
from aget.errors import AgetError, Code
from aget.extraction import input_types
from aget.extraction.document import Source
from aget.extraction.extract import extract
from aget.jobs.backend import BackendOptions
from aget.jobs.content import ContentOptions
from support.office import archive, binary_workbook, opendocument, wide, workbook, xlsx

FONTS = "<fonts><font/><font><strike/></font><font><name val='Symbol'/></font></fonts>"
STYLES = f"{FONTS}<cellXfs><xf/><xf fontId='1'/><xf fontId='2'/><xf numFmtId='14'/></cellXfs>"


def read(data, **options):
    kind = input_types.recognise("application/octet-stream", data)
    return extract(Source("https://a.test/f", "https://a.test/f", kind, data), ContentOptions(**options))


def row(number, setting="", **cells):
    inner = "".join(f'<c r="{key}{number}" t="str"><v>{text}</v></c>' for key, text in cells.items())
    return f'<row r="{number}" {setting}>{inner}</row>'


def open_row(*texts, setting="", cell=""):
    cells = "".join(f"<table:table-cell {cell}><text:p>{text}</text:p></table:table-cell>" for text in texts)
    return f"<table:table-row {setting}>{cells}</table:table-row>"


def open_sheet(*rows):
    return opendocument("spreadsheet", f'<table:table table:name="S">{"".join(rows)}</table:table>')


def old_workbook(*records, is_whole=True):
    """The records of an Excel 97 sheet, without the container, which xlrd does not need."""

    def stream(kind, *inner):
        begin = (0x809, pack("<4H8x", 0x600, kind, 0, 1997))
        return b"".join(pack("<HH", code, len(data)) + data for code, data in (begin, *inner, (0xA, b"")))

    fonts = [(0x31, pack("<5H4x2B", 200, flags, 0x7FFF, 400, 0, 1, 0) + b"F") for flags in (0, 8)]
    styles = [(0xE0, pack("<3H14x", *each)) for each in ((0, 0, 0xFFF4), (1, 0, 0), (0, 10, 0))]

    def top(place):
        return stream(
            5, (0x42, pack("<H", 1200)), *fonts, *styles, (0x85, pack("<I4B", place, 0, 0, 1, 0) + b"S")
        )

    return (top(len(top(0))) + stream(0x10, *records))[: None if is_whole else -4]


def test_titles_stand_apart_and_merged_cells_reach_their_rows_and_columns():
    rows = row(1, A="Report") + row(3, A="Area", B="Sales") + row(4, B=2023, C=2024)
    rows += row(5, A="North", B=1, C=2) + row(6, B=3, C=4)
    merged = "".join(f'<mergeCell ref="{area}"/>' for area in ("A1:C1", "A3:A4", "B3:C3", "A5:A6"))
    assert read(workbook(f"<sheetData>{rows}</sheetData>{merged}")).content.split("\n\n") == [
        "## S",
        "Report",
        "| Area | Sales 2023 | Sales 2024 |\n|---|---|---|\n| North | 1 | 2 |\n| North | 3 | 4 |",
    ]


def test_fonts_dates_and_formulas():
    raised = "<r><t>10</t></r><r><rPr><vertAlign val='superscript'/></rPr><t>3</t></r><rPh><t>x</t></rPh>"
    cells = (
        '<c t="s"><v>0</v></c><c s="1"><v>5</v></c><c s="2" t="str"><v>m</v></c><c s="3"><v>1</v></c>'
        '<c s="3" t="d"><v>2024-03-01</v></c><c t="e"><v>#N/A</v></c><c t="b"><v>0</v></c><c><f>A1</f></c>'
    )
    related = {"styles": STYLES, "sharedStrings": f"<si>{raised}</si>"}
    document = read(workbook(f"<row>{cells}</row>", related, head='<workbookPr date1904="1"/>'))
    assert "| 10^3 | ~~5~~ | μ | 1904-01-02 | 2024-03-01 | #N/A | FALSE |" in document.content
    assert document.warnings == [model.NO_RESULT]


def test_a_filtered_row_is_kept_and_a_hidden_one_is_not():
    rows = row(1, A="a", B="b") + row(2, 'hidden="1"', A="kept", B=1) + row(9, 'hidden="1"', A="unseen")
    search = '<autoFilter ref="A1:B5"><filterColumn><filters/></filterColumn></autoFilter>'
    saved = open_sheet(
        open_row("a", "b"),
        open_row("kept", 1, setting='table:visibility="filter"'),
        open_row("unseen", setting='table:visibility="collapse"'),
    )
    for data in (
        workbook(f"<sheetData>{rows}</sheetData>{search}"),
        workbook(rows, more={"table": search}),
        saved,
    ):
        document = read(data)
        assert document.content == "## S\n\n| a | b |\n|---|---|\n| kept | 1 |"
        assert document.warnings == [model.FILTERED, model.HIDDEN_CELLS]


def test_a_thread_replaces_its_note_and_a_text_box_follows_the_table():
    more = {
        "comments": '<comment ref="A1"><text><t>Your version</t></text></comment>'
        '<comment ref="B1"><text><t>Old</t></text></comment>',
        "threadedComment": '<threadedComment ref="A1" personId="1"><text>Sure?</text></threadedComment>',
        "drawing": "<sp><txBody><a:p><a:r><a:t>Draft</a:t></a:r></a:p></txBody></sp>",
    }
    data = workbook(row(1, A="a"), {"person": '<person id="1" displayName="Ann"/>'}, more)
    assert read(data).content.split("\n\n")[2:] == [
        "Draft",
        "## Comments and links in cells",
        "- S A1: Ann: Sure?\n- S B1: Old",
    ]


def test_a_check_box_gives_its_tick_and_what_is_not_read_is_told():
    label = "<txBody><a:p><a:r><a:t>Paid</a:t></a:r></a:p></txBody>"
    more = {"drawing": f'<sp><nvSpPr><cNvPr id="7" hidden="1"/></nvSpPr>{label}</sp>', "ctrlProp": ""}
    data = workbook(
        '<control shapeId="7" r:id="ctrlProp.xml"/>', more=more | {"package": "", "comments": "<"}
    )
    with zipfile.ZipFile(io.BytesIO(data)) as file:
        parts = {name: file.read(name) for name in file.namelist()}
    document = read(archive(parts | {"xl/ctrlProp.xml": '<c objectType="CheckBox" checked="Checked"/>'}))
    assert document.content == "## S\n\n☑ Paid\n\n(Not read: embedded object)"
    assert "comments, drawings or filters are damaged" in document.warnings[0]
    with pytest.raises(AgetError, match="damaged"):
        read(archive(parts | {"xl/_rels/s.xml.rels": "<Relat"}))


def test_the_binary_formats_give_the_same_text():
    fonts = [(43, pack("<HH17x", 200, flags) + wide("F")) for flags in (0, 8)]
    styles = [(47, pack("<3H10x", 0, *each)) for each in ((0, 0), (0, 1), (10, 0))]
    cells = [(2, pack("<IIi", 0, 1, -5 << 2 | 2)), (5, pack("<IId", 1, 2, 0.256)), (14, pack("<IB", 0, 7))]
    hidden = [(0, pack("<I7xB", 1, 0x10)), (6, bytes(8) + wide("unseen"))]
    new = binary_workbook([(0, bytes(12)), *cells, *hidden, (130, b"")], styles=[*fonts, (617, b""), *styles])
    old = old_workbook(
        (0x208, pack("<4H4xI", 1, 0, 1, 200, 0x20)),
        (0x203, pack("<3Hd", 0, 0, 1, -5)),
        (0x203, pack("<3Hd", 0, 1, 2, 0.256)),
        (0x205, pack("<3H2B", 0, 2, 0, 7, 1)),
        (0x203, pack("<3Hd", 1, 0, 0, 9)),
    )
    for data in (new, old):
        document = read(data)
        assert document.content == "## S\n\n| ~~-5~~ | 25.60% | #DIV/0! |\n|---|---|---|"
        assert document.warnings == [model.HIDDEN_CELLS]


@pytest.mark.parametrize(
    "data",
    [
        workbook(f"<sheetData>{row(1, A=1)}<row><c"),
        workbook('<row><c t="s"><v>4</v></c></row>'),
        binary_workbook([(0, bytes(12))]),
        old_workbook(is_whole=False),
        open_sheet(open_row(1), "<table:table-row"),
    ],
    ids=["xlsx", "strings", "xlsb", "xls", "ods"],
)
def test_a_sheet_that_is_cut_off_is_an_error(data):
    with pytest.raises(AgetError, match="damaged"):
        read(data)


def test_empty_space_costs_nothing_and_repeats_are_limited():
    down, across = 'table:number-rows-repeated="1000000"', 'table:number-columns-repeated="16000"'
    far = workbook(row(1, A="a") + row(1048576, XFD="z"))
    assert rows_of(far) == [[["a", ""], ["", "z"]]]
    assert rows_of(open_sheet(open_row("", setting=down, cell=across), open_row("z"))) == [[["z"]]]
    with pytest.raises(AgetError) as caught:
        read(open_sheet(open_row("z", setting=down, cell=across)))
    assert caught.value.code is Code.LIMIT_EXCEEDED


def test_an_ods_number_keeps_its_digits_and_its_sign():
    cells = (
        f'<table:table-cell office:value-type="float" office:value="{value}"><text:p>{text}</text:p></table:table-cell>'
        for value, text in ((0.123456789, "0.1235"), (-5, "$5.00"), (7, "###"), (0.5, "50%"))
    )
    data = open_sheet(f"<table:table-row>{''.join(cells)}</table:table-row>")
    assert rows_of(data) == [[["0.123456789", "-$5.00", "7", "50%"]]]


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"content_format": "text"},
        {"content_format": "html"},
        {"backend": BackendOptions(["aget.bypass_tables=true"])},
        {"backend": BackendOptions(["aget.ignore_tables=true"])},
    ],
    ids=["markdown", "text", "html", "bypass", "ignore"],
)
def test_a_table_in_slices_is_the_same_as_a_whole_one(options, monkeypatch):
    texts = [
        "a|b",
        "*a*",
        "_a_ b_c",
        "&lt;b&gt;",
        "a\nb",
        "a  b",
        "",
        "`a`",
        "a\u200bb",
        "[a](b)",
        "a\\",
        "é",
        "- 1",
    ]
    rows = [["One", "Two"], *([text, "x"] for text in texts), *(["x", text] for text in texts)]
    data = xlsx(A=rows, B=[row[:1] for row in rows], C=rows)
    whole = read(data, **options).content
    monkeypatch.setattr(long_tables, "SLICE_CHARS", 90)
    assert read(data, **options).content == whole


@pytest.mark.parametrize(("kind", "warns"), [("Checkbox", True), ("Note", False)])
def test_an_xlsb_warns_of_its_check_boxes(kind, warns):
    data = io.BytesIO(binary_workbook([(0, bytes(12)), (6, bytes(8) + wide("a")), (130, b"")]))
    with zipfile.ZipFile(data, "a") as file:
        link = '<Relationship Id="1" Type="/vmlDrawing" Target="boxes.vml"/>'
        file.writestr("xl/_rels/worksheet.bin.rels", f"<Relationships>{link}</Relationships>")
        file.writestr("xl/boxes.vml", f'<x:ClientData ObjectType="{kind}"/>')
    assert any("check boxes" in warning for warning in read(data.getvalue()).warnings) == warns
