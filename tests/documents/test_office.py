import subprocess
import sys

import pytest

from aget.documents.office import package
from aget.errors import AgetError, Code
from aget.extraction import input_types
from aget.extraction.document import Source
from aget.extraction.extract import extract
from aget.jobs.content import ContentOptions
from support.office import archive, docx, epub, opendocument, paragraph, pptx, run, xlsx
from support.old_office import compound
from support.pdf import PICTURE, build
from support.site import Reply, page

BUDGET = xlsx(Budget=[["Item", "Due", "Share", "Cost"], ["a|b", (45352, 14), (0.256, 10), (1234.5, 4)]])


def read(data):
    kind = input_types.recognise("application/octet-stream", data)
    return extract(Source("https://a.test/f", "https://a.test/f", kind, data), ContentOptions())


def test_a_word_file_keeps_what_its_reader_sees():
    data = docx(
        paragraph(run("Marsh"), settings='<w:outlineLvl w:val="0"/>'),
        paragraph(
            run("&lt;b&gt; 10"),
            run("3", '<w:vertAlign w:val="superscript"/>'),
            run("unseen", "<w:vanish/>"),
            run(" birds"),
            '<w:r><w:footnoteReference w:id="7"/></w:r><w:r><w:commentReference w:id="1"/></w:r>',
        ),
        '<w:sectPr><w:headerReference r:id="header.xml"/></w:sectPr>',
        footnotes=f'<w:footnote w:id="7">{paragraph(run("At dusk."))}</w:footnote>',
        comments=f'<w:comment w:id="1" w:author="Ann">{paragraph(run("Sure?"))}</w:comment>',
        header=paragraph(run("Draft")),
    )
    assert read(data).content.split("\n\n") == [
        "# Marsh",
        "\\<b> 10^3 birds[1] (Comment by Ann: Sure?)",
        "Page header: Draft",
        "[1] At dusk.",
    ]


def test_a_workbook_names_its_sheets_and_formats_its_values():
    assert read(BUDGET).content.startswith("## Budget\n")
    assert "| a\\|b | 2024-03-01 | 25.60% | 1,234.50 |" in read(BUDGET).content
    document = read(xlsx(One=[["a"]], _Two=[["unseen"]]))
    assert (document.content.count("## One"), "unseen" in document.content) == (1, False)
    assert document.warnings == ["The workbook has hidden sheets, which are left out."]


def test_slides_are_numbered_and_keep_their_notes():
    assert read(pptx(("Plan", "Dig", "Slowly"), ("", "Fill", ""))).content.split("\n\n") == [
        "## Slide 1: Plan",
        "Dig",
        "> Notes: Slowly",
        "## Slide 2",
        "Fill",
    ]


def test_opendocument_text_keeps_what_its_reader_sees():
    styles = "".join(
        f'<style:style style:name="{name}"><style:text-properties {setting}/></style:style>'
        for name, setting in {"up": 'style:text-position="super 58%"', "off": 'text:display="none"'}.items()
    )
    body = (
        '<text:h text:outline-level="2">Tides</text:h><text:p>10<text:span text:style-name="up">3</text:span>'
        '<text:span text:style-name="off">unseen</text:span> birds'
        "<office:annotation><creator>Ann</creator><text:p>Sure?</text:p></office:annotation>.</text:p>"
    )
    assert (
        read(opendocument("text", body, styles)).content == "## Tides\n\n10^3 birds (Comment by Ann: Sure?)."
    )


def test_opendocument_slides_are_numbered():
    slide = (
        '<draw:page><draw:frame presentation:class="{}"><draw:text-box><text:p>{}</text:p></draw:text-box>'
        "</draw:frame></draw:page>"
    )
    data = opendocument("presentation", slide.format("title", "Plan") + slide.format("outline", "Fill"))
    assert read(data).content == "## Slide 1: Plan\n\n## Slide 2\n\nFill"


def test_an_opendocument_workbook_leaves_out_what_is_hidden():
    def row(*texts, setting=""):
        cells = "".join(f"<table:table-cell><text:p>{text}</text:p></table:table-cell>" for text in texts)
        return f"<table:table-row {setting}>{cells}</table:table-row>"

    hidden = 'table:visibility="collapse"'
    body = (
        '<table:table table:name="One"><table:table-column table:number-columns-repeated="2"/>'
        f"<table:table-column {hidden}/>{row('a', 'b', 'unseen')}{row('unseen', setting=hidden)}{row(1, 2)}"
        f'</table:table><table:table table:name="Two" table:style-name="off">{row("unseen")}</table:table>'
    )
    style = '<style:style style:name="off"><style:table-properties table:display="false"/></style:style>'
    document = read(opendocument("spreadsheet", body, style))
    assert document.content == "## One\n\n| a | b |\n|---|---|\n| 1 | 2 |"
    assert len(document.warnings) == 2


@pytest.mark.parametrize(
    ("data", "content"),
    [
        (rb"{\rtf1\ansi Caf\'e9 {\b open}\par}", "Café **open**"),
        (rb"{\rtf1 10{\rtlch\fcs1 \super\insrsid7 3} birds{\v unseen}{\v0 .}}", "10^3 birds."),
        (rb"{\rtf1 10\super 3\nosupersub  birds \{\par}", "10^3 birds {"),
        (epub("", '<p>10<sup class="a">3</sup> birds</p>'), "10^3 birds"),
    ],
    ids=["rtf", "from Word", "from WordPad", "book"],
)
def test_rich_text_and_books(data, content):
    assert read(data).content == content


def test_a_book_fetches_nothing_that_it_refers_to(site):
    document = read(
        epub("Tides", f'<ol type="a"><li>Ebb</li></ol><p><img src="{site("/i")}" alt="Map"/></p>')
    )
    assert document.metadata["title"] == "Tides"
    assert "a. Ebb" in document.content
    assert not site.paths


def test_a_book_reads_as_its_pages_show():
    chapter = (
        '<link rel="stylesheet" href="s%201.css"/><title/><a id="top"/><p>10<sup><i>3</i></sup>&nbsp;m</p>'
        '<p class="off">Planted</p><p><img src="i.png" alt="Map"/>See<br/><a href="a.xhtml#top">the top</a>.</p>'
        "<p><m:math><m:msup><m:mi>x</m:mi><m:mn>2</m:mn></m:msup></m:math></p>"
    )
    content = read(epub("Tides", chapter, {"s 1.css": ".off { display: none }"})).content
    see = "(Image: Map) See  \n[the top](https://a.test/f#c1-top)."
    assert content.split("\n\n") == ["# Tides", "10^3 m", see, "$x^{2}$"]


def test_a_scan_is_never_sent_to_the_hosted_mode(site, monkeypatch):
    monkeypatch.setenv("FIRECRAWL_API_URL", site())
    monkeypatch.setenv("AGET_TESSERACT_COMMAND", "/nowhere")
    for data in (build(PICTURE), archive({"scan.pdf": build(PICTURE)})):
        with pytest.raises(AgetError):
            read(data)
    assert not site.paths


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (BUDGET[:400], "damaged"),
        (archive({"a.txt": "a"}), "archive"),
        (compound({"EncryptedPackage": b"x"}), "password"),
        (rb"{\rtf1 {\b The first} half of", "damaged"),
        (epub("A", "", {"META-INF/encryption.xml": '<e><CipherReference URI="a.xhtml"/></e>'}), "locked"),
    ],
    ids=["cut", "zip", "locked", "cut RTF", "locked book"],
)
def test_an_unreadable_file_says_why(data, words):
    with pytest.raises(AgetError, match=words) as caught:
        read(data)
    assert caught.value.code is Code.UNSUPPORTED_CONTENT


def test_the_unpacked_size_is_limited(monkeypatch):
    monkeypatch.setattr(package, "MAX_UNPACKED_BYTES", 2**20)
    with pytest.raises(AgetError, match="larger than 1 MB"):
        read(docx(" " * 2**20))


def test_a_login_page_under_an_office_type_is_a_page():
    assert input_types.recognise("application/msword", b"<!doctype html>") is input_types.HTML


def test_a_crawl_takes_books_when_asked_and_a_damaged_file_fails_alone(aget, site):
    site["/"] = page("Files", "/a.xlsx", "/cut.xlsx", "/b.epub", "/c.tar.gz")
    for path, data in {
        "/a.xlsx": BUDGET,
        "/cut.xlsx": BUDGET[:400],
        "/b.epub": epub("B", "<p>b</p>"),
    }.items():
        site[path] = Reply(data, type="application/octet-stream")
    aget("crawl", site(), "--limit", 9, code=1)
    assert "/b.epub" not in site.paths
    summary = aget.envelope("crawl", site(), "--limit", 9, "--documents", code=1)["data"]["summary"]
    assert (summary["succeeded"], summary["failed"]) == (3, 1)
    assert "/c.tar.gz" not in site.paths


def test_a_web_page_imports_no_reader_of_documents():
    code = (
        "import sys, aget.engine.snapshots; from aget.extraction.extract import as_markdown;"
        "as_markdown('<p>Words.'); print(*sys.modules)"
    )
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout.split()
    assert "aget.html.convert" in loaded
    assert not {"olefile", "pypdfium2", "aget.documents.office", "aget.documents.ocr"} & set(loaded)
