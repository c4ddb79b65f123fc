"""PPTX and ODP files give what a person sees on their slides, in the order that it is read."""

import random

import pytest

from aget.documents.office.slides.order import Bounds, reading_order
from aget.extraction import input_types
from aget.extraction.document import Source
from aget.extraction.extract import extract
from aget.jobs.content import ContentOptions
from support.office import deck, opendocument


def read(data):
    kind = input_types.recognise("application/octet-stream", data)
    return extract(Source("https://a.test/f", "https://a.test/f", kind, data), ContentOptions())


def lines(data):
    return [line for line in read(data).content.split("\n") if line]


def frame(x, y, width=90, height=10, more=""):
    return f'<a:xfrm><a:off x="{x}" y="{y}"/><a:ext cx="{width}" cy="{height}"/>{more}</a:xfrm>'


def line(text, settings=""):
    return f"<a:p>{settings}<a:r><a:t>{text}</a:t></a:r></a:p>"


def shape(text, place="", holder=None, names=""):
    mark = "" if holder is None else f"<p:ph {holder}/>"
    return (
        f"<p:sp><p:nvSpPr><p:cNvPr {names}/><p:nvPr>{mark}</p:nvPr></p:nvSpPr><p:spPr>{place}</p:spPr>"
        f"<p:txBody>{text if text.startswith('<') else line(text)}</p:txBody></p:sp>"
    )


# Each box is left, top, width, height and look, in the order that it is read.
LAYOUTS = {
    "columns under a line": [
        (0, 0, 200, 10, "text"),
        *[
            (x, y, 90, height, look)
            for x in (0, 100)
            for y, height, look in ((20, 10, "h"), (32, 60, "list"))
        ],
        (0, 100, 200, 10, "text"),
    ],
    "labels and values": [(x, y, width, 10, "") for y in (0, 20, 40) for x, width in ((0, 40), (50, 150))],
    "cards": [
        (x, y + below, 90, height, "")
        for y in (0, 50)
        for x in (0, 100)
        for below, height in ((0, 10), (11, 30))
    ],
    "a table of boxes": [
        (x, y, 40, 10, (y == 0, y and x == 100)) for y in (0, 12, 24, 36) for x in (0, 50, 100)
    ],
    "steps": [(0, 0, 9, 9, 1), (20, 0, 99, 9, 2), (0, 30, 9, 9, 1), (20, 30, 99, 25, 3)],
    "boxes too wide": [
        (0, 0, 130, 10, "h"),
        (0, 12, 130, 60, ""),
        (100, 0, 90, 10, "h"),
        (100, 12, 90, 60, ""),
    ],
}


@pytest.mark.parametrize("name", LAYOUTS)
@pytest.mark.parametrize("from_right", [False, True])
def test_boxes_are_read_as_they_lie(name, from_right):
    boxes = random.Random(1).sample(LAYOUTS[name], len(LAYOUTS[name]))
    bounds = [Bounds(-x - w if from_right else x, y, w, h) for x, y, w, h, _ in boxes]
    assert [boxes[n] for n in reading_order(bounds, [box[4] for box in boxes], from_right)] == LAYOUTS[name]


def test_a_slide_takes_places_and_bullets_from_its_layout_and_never_a_prompt():
    layout = shape("Click here", frame(0, 50), 'idx="1"') + shape("Click here", frame(0, 30), 'idx="2"')
    master = shape("Click here", frame(0, 90), 'type="title"') + shape("Confidential", frame(0, 80))
    styles = '<p:txStyles><p:bodyStyle><a:lvl1pPr><a:buChar char="•"/></a:lvl1pPr></p:bodyStyle></p:txStyles>'
    margins = shape("Acme", frame(0, 95), 'type="ftr"') + shape("1", holder='type="sldNum"')
    inner = frame(0, 60, 90, 10, '<a:chOff x="0" y="0"/><a:chExt cx="9" cy="1"/>')
    group = f"<p:grpSp><p:grpSpPr>{inner}</p:grpSpPr>{shape('Grouped', frame(0, 0, 9, 1))}</p:grpSp>"
    first = group + shape("Lower", holder='idx="1"') + shape("Upper", holder='idx="2"') + margins
    data = deck(first + shape("Plan", holder='type="title"'), margins, layout=layout, master=(master, styles))
    assert lines(data) == [
        *("## Slide 1: Plan", "- Upper", "- Lower", "Grouped", "Confidential", "Acme"),
        "## Slide 2",
    ]


def test_numbers_signs_and_formulas_are_as_drawn():
    count = '<a:pPr lvl="{}"><a:buAutoNum type="{}" startAt="{}"/></a:pPr>'.format
    runs = [
        ("<a:rPr/>", "10"),
        ('<a:rPr baseline="30000"/>', "3"),
        ('<a:rPr baseline="0"><a:sym typeface="Symbol"/></a:rPr>', " at 5 \uf06dg "),
        ('<a:rPr strike="sngStrike"/>', "old"),
    ]
    text = (
        line("Dig", count(0, "arabicPeriod", 3))
        + line("Deep", count(1, "alphaLcParenR", 1))
        + line("Fill", count(0, "arabicPeriod", 3))
        + f"<a:p>{''.join(f'<a:r>{font}<a:t>{words}</a:t></a:r>' for font, words in runs)}</a:p>"
        + '<a:p><a:fld type="slidenum"><a:t>‹#›</a:t></a:fld></a:p>'
        + "<a:p><m><oMath><f><num><r><t>a</t></r></num><den><r><t>b</t></r></den></f></oMath></m></a:p>"
    )
    forms = f"<AlternateContent><Choice>{shape(text)}</Choice><Fallback>{shape('Old')}</Fallback></AlternateContent>"
    assert lines(deck(forms))[1:] == [
        *("3. Dig", "   - a) Deep", "4. Fill"),
        *("10^3 at 5 μg ~~old~~", "1", r"$\frac{a}{b}$"),
    ]


def test_a_merged_cell_keeps_the_columns_in_place():
    def row(*cells):
        return f"<a:tr>{''.join(f'<a:tc {s}><a:txBody>{line(t)}</a:txBody></a:tc>' for t, s in cells)}</a:tr>"

    rows = (
        row(("A", ""), ("B", "")) + row(("x", 'rowSpan="2"'), ("1", "")) + row(("", 'vMerge="1"'), ("2", ""))
    )
    assert lines(deck(f"<p:graphicFrame><a:tbl>{rows}</a:tbl></p:graphicFrame>"))[1:] == [
        *("| A | B |", "|---|---|", "| x | 1 |", "| x | 2 |")
    ]


def test_what_is_not_on_show_is_told_of_alike_in_both_formats():
    pptx = deck(
        shape("Parked", frame(2000, 0))
        + shape("Secret", names='hidden="1"')
        + shape("Lower", frame(0, 50))
        + shape("Upper", frame(0, 20))
        + '<p:pic><p:nvPicPr><p:cNvPr descr="A map"/></p:nvPicPr>'
        + f"<p:spPr>{frame(0, 70)}</p:spPr></p:pic>",
        settings='show="0"',
        comments='<p:cm authorId="0"><p:text>Sure?</p:text></p:cm>',
    )

    def box(inner, x, y, more=""):
        inner = inner if inner.startswith("<") else f"<draw:text-box><text:p>{inner}</text:p></draw:text-box>"
        place = f'draw:x="{x}mm" draw:y="{y}mm" draw:width="9cm" draw:height="1cm"'
        return f"<draw:frame {place} {more}>{inner}</draw:frame>"

    page = (
        box("Parked", -200, 0)
        + box("Secret", 0, 0, 'draw:display="none"')
        + box("Click here", 0, 0, 'presentation:placeholder="true"')
        + box("Lower", 0, 50)
        + box("Upper", 0, 20)
        + box("<draw:image/><desc>A map</desc>", 0, 70)
        + "<office:annotation><creator>Ann</creator><text:p>Sure?</text:p></office:annotation>"
    )
    style = (
        '<style:style style:name="off" style:family="drawing-page">'
        '<style:drawing-page-properties presentation:visibility="hidden"/></style:style>'
    )
    odp = opendocument("presentation", f'<draw:page draw:style-name="off">{page}</draw:page>', style)
    for data in pptx, odp:
        assert lines(data) == [
            *("## Slide 1 (hidden)", "Upper", "Lower", "(Image: A map)"),
            *("> Off the slide: Parked", "(Comment by Ann: Sure?)"),
        ]
        assert list(read(data).warnings) == ["The text of hidden shapes is left out, on slide 1."]


@pytest.mark.parametrize(
    ("shapes", "marker"),
    [
        ('<p:graphicFrame><p:oleObj name="Worksheet"/></p:graphicFrame>', "embedded Worksheet"),
        ("<p:sp>", "damaged slide"),
    ],
)
def test_what_cannot_be_read_leaves_a_marker_and_a_warning(shapes, marker):
    document = read(deck(shapes, shape("Next")))
    assert document.content == f"## Slide 1\n\n(Not read: {marker})\n\n## Slide 2\n\nNext"
    assert marker in document.warnings[0]


def test_text_in_an_unknown_place_is_kept_or_told_of():
    document = read(deck(f"<p:new><p:txBody>{line('Kept')}</p:txBody></p:new><p:new>{line('Zzz')}</p:new>"))
    assert document.content == "## Slide 1\n\nKept"
    assert "Zzz" in document.warnings[0]
