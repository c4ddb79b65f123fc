"""RTF, DOC and PPT."""

import random
from pathlib import Path
from struct import pack

import pytest

from aget.documents.office.legacy import libreoffice
from aget.documents.office.reading import to_html
from aget.errors import AgetError
from aget.extraction import input_types
from aget.extraction.document import Source
from aget.extraction.extract import extract
from aget.jobs.content import ContentOptions
from support.office import docx, paragraph, run
from support.old_office import doc, ppt, record, sprm, text_box

HEAD = (
    r"{\rtf1\ansi\deff0{\fonttbl{\f0 Arial;}{\f1\fcharset2 Symbol;}{\f2\fcharset204 Arial;}{\f3\fcharset128 M;}}"
    r"{\colortbl;\red255\green255\blue255;\red0\green0\blue0;}{\stylesheet{\s1 heading 2;}}"
    r"{\*\listtable{\list{\listlevel\levelnfc4\levelstartat2{\leveltext\'03(\'00);}}\listid7}}"
    r"{\*\listoverridetable{\listoverride\listid7\ls1}}"
)
RAISED, HIDDEN, DELETED, IN_TABLE = sprm(0x2A48), sprm(0x83C, b"\x81"), sprm(0x800), sprm(0x2416)
ROW_END = IN_TABLE + sprm(0x2417) + sprm(0xD608, pack("<HB3h", 8, 2, 0, 500, 900))
TABLE = "| a | b |\n|---|---|\n| 1 | 2 |"


def read(data):
    kind = input_types.recognise("application/octet-stream", data)
    return extract(Source("https://a.test/f", "https://a.test/f", kind, data), ContentOptions()).content


def rtf(body):
    return (HEAD + body + "}").encode()


@pytest.mark.parametrize(
    ("body", "content"),
    [
        (r"Shown \v HIDDEN\v0  text{\deleted 30\par}, 60", "Shown text, 60"),
        (r"a{\cf1 WHITE}{\fs2 TINY} {\cf1\highlight2 b}", "a b"),
        (r"10\super 3\plain  10{\up8 4} H{\sub 2}O {\strike old}", "10^3 10^4 H_2O ~~old~~"),
        (r"5\_10 {\f1 \'b1}50 {\f1 m}{\f1\u-3987\'3f}g", "5-10 ±50 μμg"),
        (r"{\f2 \'c4\'e0} {\f3 \'93\'fa\'95\\} \'e9", "Да 日表 é"),
        (r"\u8364?5 {\uc2\u26085\'93\'fa}1 \uc0\u-10179\u-8704 2", "€5 日1 😀2"),
        (r"{\novel kept}{\*\novel dropped}{\pict\bin2 }{} end", "kept end"),
        (r"\s1 Dose\par\pard text", "## Dose\n\ntext"),
        (r"\ls1{\listtext x)\tab}one\par two\par", "- (b) one\n- (c) two"),
        (r"{\pntext 3.\tab}one\par{\pntext\f1\'b7\tab}two\par", "3. one\n\n- two"),
        (r"\trowd\cellx9\cellx99\intbl a\cell b\cell\row 1\cell 2\cell\row\deleted 3\cell\row", TABLE),
        (r'{\field{\*\fldinst HYPERLINK "https://b.test/"}{\fldrslt here}}', "[here](https://b.test/)"),
        (r'5 {\field{\*\fldinst SYMBOL 109 \\f "Symbol"}{\fldrslt}}g', "5 μg"),
        (
            r"{\field{\*\fldinst FORMCHECKBOX{\*\formfield{\fftype1\ffres25\ffdefres1}}}{\fldrslt}} Yes",
            "☑ Yes",
        ),
        (r"{\field{\*\fldinst EQ \\o(\\s\\up 9(ab),C)}{\fldrslt}}", "C(ab)"),
        (r"a{\shp{\*\shpinst{\shptxt box\par}}{\shprslt box}}\par", "a\n\nbox"),
        (r"a{\super\chftn}{\footnote\chftn note}{\v{\footnote HIDDEN}}", "a[1]\n\n[1] note"),
        (r"a{\*\atnauthor Ann}{\*\annotation Why?}", "a (Comment by Ann: Why?)"),
        (r"{\header p. {\field{\*\fldinst PAGE}{\fldrslt 2}}}{\headerf unused}a", "a\n\nPage header: p. #"),
        (r"{\mmath{\*\moMath{\mf{\mnum{\mr 1}}{\mden{\mr 2}}}}{\mmathPict x}}", r"$\frac{1}{2}$"),
        (r"\cf1 All white", "All white"),
        (
            r"x\par\trowd\cellx9\clcbpat2\cellx99\intbl a{\cf1 WHITE}\cell{\cf1 b}\cell\row"
            r"{\cf1 1}\cell 2{\cf1 WHITE}\cell\trowd\clshdng9000\cellx9\clcbpat1\cellx99\row",
            f"x\n\n{TABLE}",
        ),
        (r"one} two", "one two"),
    ],
)
def test_rtf(body, content):
    assert read(rtf(body)) == content


def test_merged_and_nested_cells_keep_their_places():
    rows = (
        r"\trowd\clvmgf\cellx100\cellx900\intbl a\cell b\cell\row"
        r"\trowd\clvmrg\cellx100\cellx500\cellx900\cell c\cell"
        r"\itap2 d\nestcell e\nestcell{\*\nesttableprops\trowd\cellx90\cellx200\nestrow}\itap1\cell\row"
    )
    assert (
        '<tr><td colspan="1" rowspan="2">a</td><td colspan="2" rowspan="1">b</td></tr>'
        "<tr><td>c</td><td><table><tr><td>d</td><td>e</td></tr></table></td></tr>"
    ) in to_html(rtf(rows))[0]


REPORT = doc(
    *("10", ("3", RAISED), (" HIDDEN", HIDDEN), " in ", ("30\r", DELETED), "60 days\2, 5\x1e10 "),
    *(("m", sprm(0x4A4F, b"\1\0")), 'g \x13HYPERLINK "https://b.test/"\x14😀\x15\r'),
    *(("a\7b\7", b"", IN_TABLE), ("\7", b"", ROW_END), ("1\x072\7", b"", IN_TABLE), ("\7", b"", ROW_END)),
    note="\2 Or so.\r",
)


def test_doc():
    assert read(REPORT) == f"10^3 in 60 days[1], 5-10 μg [😀](https://b.test/)\n\n{TABLE}\n\n[1] Or so."


@pytest.mark.parametrize(
    "shading",
    [
        sprm(0xD609, pack("<B2H", 4, 0, 1 << 5)),
        sprm(0xD612, b"\x14" + pack("<2IH2IH", 0, 255 << 24, 0, 0, 99, 0)),
    ],
    ids=["old", "new"],
)
def test_white_text_in_a_doc_table_shows_only_in_a_shaded_cell(shading):
    white = sprm(0x2A42, b"\x08")
    head = ("a", ("WHITE\7", white, IN_TABLE), ("b\7", white, IN_TABLE), ("\7", b"", ROW_END + shading))
    assert read(doc(*head, ("1\x072\7", b"", IN_TABLE), ("\7", b"", ROW_END))) == TABLE


def test_the_names_of_streams_may_be_in_capitals():
    name = "WordDocument"
    assert read(REPORT.replace(name.encode("utf-16-le"), name.upper().encode("utf-16-le"))) == read(REPORT)


POWER = pack("<IHI", 4, 0, 0) + pack("<2I", 2, 0) + pack("<2Ih", 2, 0x80000, 30)
COUNTED = record(5000, record(5002, record(5003, record(4012, pack("<I3H2I", 0x3000000, 1, 3, 4, 0, 0)))))
DECK = ppt(
    [text_box("OUTDATED", 0)],
    [
        text_box("a\rb", 500, formats=pack("<IHIH", 4, 0, 1, 1), data=COUNTED),
        text_box("103", 200, formats=POWER),
        text_box("Dose", 0, kind=0),
    ],
)


def test_struck_text_in_a_ppt_is_marked():
    formats = pack("<IHI", 8, 0, 0) + pack("<2IH", 3, 0x100, 0x100) + pack("<2I", 5, 0)
    assert read(ppt([text_box("old new", 0, formats=formats)])).endswith("~~old~~ new")


def test_stored_text_that_is_not_read_gives_a_warning():
    assert to_html(REPORT)[1] == to_html(DECK)[1] == []
    unmarked_note = doc("a", ("\2", sprm(0x2A48)), "\r", note="Lost\r").replace(
        pack("<2IH", 1, 8, 1), pack("<2IH", 9, 9, 1)
    )
    stray_shape = ppt([text_box("a", 0), record(0xF002, text_box("Lost", 100))])
    for data in (unmarked_note, stray_shape):
        assert to_html(data)[1] == ["4 characters of the file's text were not read, as in: Lost"]


def test_ppt_is_read_as_last_saved_and_in_the_order_of_its_layout():
    assert read(DECK) == "## Slide 1: Dose\n\n10^3\n\n4. a\n5. b"


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (doc("a\r", flags=0x100), "password"),
        (doc("a\r", version=101), "Word 6 or 95.*LibreOffice"),
        (REPORT[:-3000], "damaged"),
        (rtf("{" * 300 + "}" * 300), "nested"),
    ],
    ids=["locked", "old", "cut", "deep"],
)
def test_a_refusal_names_the_cause(data, words, monkeypatch):
    monkeypatch.setenv(libreoffice.VARIABLE, "/nowhere")
    with pytest.raises(AgetError, match=words):
        read(data)


@pytest.mark.parametrize("data", [REPORT, DECK], ids=["doc", "ppt"])
def test_damage_gives_text_or_a_clear_error(data, monkeypatch):
    monkeypatch.setenv(libreoffice.VARIABLE, "/nowhere")
    chance, refused = random.Random(1), 0
    places = [place for place, byte in enumerate(data) if byte not in (0, 255)]
    for _ in range(150):
        spoiled = bytearray(data)
        spoiled[chance.choice(places)] = chance.randrange(256)
        try:
            to_html(bytes(spoiled))
        except AgetError:
            refused += 1
    assert 0 < refused < 150


def test_the_converter_gets_a_profile_that_goes_and_none_of_the_environment(tmp_path, monkeypatch):
    (tmp_path / "made.docx").write_bytes(docx(paragraph(run("Converted"))))
    (command := tmp_path / "soffice").write_text(
        f'#!/bin/sh\necho "$HOME$API_TOKEN" > {tmp_path}/home\n'
        f"grep -q DisableMacrosExecution user/registrymodifications.xcu && cp {tmp_path}/made.docx file.docx\n"
    )
    command.chmod(0o700)
    monkeypatch.setenv(libreoffice.VARIABLE, str(command))
    monkeypatch.setenv("API_TOKEN", "secret")
    assert read(doc("a\r", version=101)) == "Converted"
    home = (tmp_path / "home").read_text().strip()
    assert "secret" not in home
    assert not Path(home).exists()
