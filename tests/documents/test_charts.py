"""Charts give their data, and diagrams their words."""

from lxml import etree

from aget.documents.office.charts import drawing_chart, open_chart
from aget.documents.office.graphics import graphic_blocks
from aget.documents.office.model import OfficeTable
from aget.documents.office.package import Package
from aget.documents.office.writer import plain_text
from support.office import archive


def shown(blocks):
    return [
        [[plain_text(cell.blocks) for cell in row] for row in block.rows]
        if isinstance(block, OfficeTable)
        else plain_text([block])
        for block in blocks
    ]


def points(values):
    return "".join(
        f'<pt idx="{n}"><v>{value}</v></pt>' for n, value in enumerate(values) if value is not None
    )


def numbers(*values, code="General"):
    return (
        f"<numRef><f>A!B2:B3</f><numCache><formatCode>{code}</formatCode>{points(values)}</numCache></numRef>"
    )


def title(text):
    return f"<title><tx><rich><p><r><t>{text}</t></r></p></rich></tx></title>"


def chart(series, axes="", lookup=None):
    inner = f"{title('Sales')}<plotArea><barChart>{series}</barChart>{axes}</plotArea>"
    return shown(drawing_chart(etree.fromstring(f"<chartSpace><chart>{inner}</chart></chartSpace>"), lookup))


def test_a_chart_gives_its_values_in_their_formats_and_places():
    groups = f"<lvl>{points(['Q4', 'Q1', 'Q2'])}</lvl><lvl>{points([2023, 2024])}</lvl>"
    labels = '<dLbls><numFmt formatCode="$#,##0" sourceLinked="0"/><showVal val="1"/></dLbls>'
    series = (
        f"<ser><tx><v>Share</v></tx><cat><multiLvlStrRef>{groups}</multiLvlStrRef></cat>"
        f"<val>{numbers(0.256, None, 0.5, code='0.0%')}</val></ser>"
        f"<ser>{labels}<val>{numbers(1200, 7, '#N/A')}</val></ser>"
    )
    assert chart(series, f"<catAx>{title('Quarter')}</catAx><valAx>{title('Net')}</valAx>") == [
        "Chart: Sales (values: Net)",
        [
            ["Quarter", "Share", "Series 2"],
            ["2023 Q4", "25.6%", "$1,200"],
            ["2024 Q1", "", "$7"],
            ["2024 Q2", "50.0%", "#N/A"],
        ],
    ]


def test_series_with_other_x_values_get_their_own_table():
    series = "".join(
        f"<ser><xVal>{numbers(x)}</xVal><yVal>{numbers(4.4000000000000004)}</yVal></ser>" for x in (1, 2)
    )
    assert chart(series)[1:] == [[["", "Series 1"], ["1", "4.4"]], [["", "Series 2"], ["2", "4.4"]]]


def test_a_chart_with_no_copy_of_its_data_reads_the_sheet():
    found = chart(f"<ser><val>{numbers()}</val></ser>", lookup={"A!B2:B3": ["5", "6"]}.get)
    assert found[1] == [["", "Series 1"], ["1", "5"], ["2", "6"]]


def test_a_waterfall_chart():
    root = etree.fromstring(
        '<chartSpace><chartData><data id="0"><strDim type="cat"><lvl><pt idx="0">Tax</pt></lvl></strDim>'
        '<numDim type="val"><lvl formatCode="0.0"><pt idx="0">-3</pt></lvl></numDim></data></chartData>'
        "<chart><plotArea><plotAreaRegion><series><tx><txData><v>Cash</v></txData></tx>"
        '<dataId val="0"/></series></plotAreaRegion></plotArea></chart></chartSpace>'
    )
    assert shown(drawing_chart(root)) == ["Chart", [["", "Cash"], ["Tax", "-3.0"]]]


def open_chart_of(series, *rows, styles=""):
    def cell(value):
        return f"<cell><p>{value}</p></cell>" if isinstance(value, str) else f'<cell o:value="{value}"/>'

    table = "".join(f"<table-row>{''.join(map(cell, row))}</table-row>" for row in rows)
    inner = f"<title><p>Sales</p></title><plot-area>{series}</plot-area><table>{table}</table>"
    root = (
        f'<content xmlns:o="o"><automatic-styles>{styles}</automatic-styles>'
        f"<body><chart><chart>{inner}</chart></chart></body></content>"
    )
    return shown(open_chart(etree.fromstring(root)))


def test_an_opendocument_chart_with_no_known_ranges_gives_its_whole_table():
    found = open_chart_of("", ["", "Tea"], ["May", 4.5], ["June", float("nan")])
    assert found == ["Chart: Sales", [["", "Tea"], ["May", "4.5"], ["June", ""]]]


def test_an_opendocument_series_has_its_own_x_values_and_format():
    styles = (
        '<style o:name="s" o:data-style-name="n"/>'
        '<percentage-style o:name="n"><number o:decimal-places="1"/><text>%</text></percentage-style>'
    )
    series = (
        '<series o:style-name="s" o:values-cell-range-address="local-table.$B$2:.$B$2" '
        'o:label-cell-address="local-table.$B$1"><domain o:cell-range-address="local-table.$C$2:.$C$2"/></series>'
    )
    found = open_chart_of(series, ["", "Tea", "Series2"], ["", 0.256, 7], styles=styles)
    assert found[1] == [["", "Tea"], ["7", "25.6%"]]


def test_a_diagram_is_a_nested_list_even_with_a_loop():
    nodes = "".join(
        f'<pt modelId="{n}"><t><p><r><t>{n}</t></r></p></t></pt>' for n in ("Lost", "B", "A", "Head")
    )
    pairs = [("0", "Head", 0), ("Head", "B", 1), ("Head", "A", 0), ("B", "Head", 0)]
    links = "".join(f'<cxn srcId="{a}" destId="{b}" srcOrd="{n}"/>' for a, b, n in pairs)
    data = (
        f'<dataModel><ptLst>{nodes}<pt modelId="0" type="doc"/></ptLst><cxnLst>{links}</cxnLst></dataModel>'
    )
    frame = etree.fromstring('<relIds xmlns:r="r" r:dm="1"/>')
    blocks = graphic_blocks(Package(archive({"d.xml": data})), {"1": "d.xml"}, frame)
    assert [(b.item.level, plain_text([b])) for b in blocks] == [(0, "Head"), (1, "A"), (1, "B"), (0, "Lost")]
