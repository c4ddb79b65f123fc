import ast
from pathlib import Path

import anydoc
import pytest

from aget import extraction
from aget.errors import AgetError, Code
from aget.extraction import input_types
from aget.extraction.document import Source
from aget.extraction.extract import extract
from aget.extraction.office import package
from aget.jobs.content import ContentOptions
from support.office import archive, docx, epub, odt, paragraph, pptx, run, xlsx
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


def test_opendocument_and_rtf():
    assert read(odt('<text:h text:outline-level="2">Tides</text:h>')).content == "## Tides"
    assert read(rb"{\rtf1\ansi Caf\'e9 {\b open}\par}").content == "Café **open**"


def test_a_book_fetches_nothing_that_it_refers_to(site):
    document = read(
        epub("Tides", f'<ol type="a"><li>Ebb</li></ol><p><img src="{site("/i")}" alt="Map"/></p>')
    )
    assert document.metadata["title"] == "Tides"
    assert "a. Ebb" in document.content
    assert not site.paths


def test_only_the_compiled_parser_of_anydoc_is_used():
    """Its hosted mode is written in Python, around the parser."""
    names = set()
    for path in Path(extraction.__file__).parents[1].rglob("*.py"):
        if "anydoc" in (code := path.read_text()):
            for node in ast.walk(ast.parse(code)):
                if isinstance(node, ast.Import):
                    assert "anydoc" not in ast.unparse(node)
                elif isinstance(node, ast.ImportFrom) and node.module.startswith("anydoc"):
                    names.update(alias.name for alias in node.names)
    assert "to_document" in names
    assert [name for name in names if getattr(anydoc, name) is not getattr(anydoc._anydoc, name, None)] == []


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
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + "EncryptedPackage".encode("utf-16-le"), "password"),
    ],
    ids=["cut", "zip", "locked"],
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
