import contextvars
import gzip
import io

import pypdfium2 as pdfium
import pytest

from aget.documents.ocr.scans import MAX_OCR_PAGES
from aget.documents.page_numbers import name_pages
from aget.documents.pdf import to_html
from aget.errors import AgetError, Code
from aget.extraction import input_types
from aget.extraction.document import Source
from aget.extraction.extract import extract
from aget.jobs.content import ContentOptions
from aget.workers import pool
from support.pdf import PICTURE, build, text
from support.site import Reply

WORDS = "The harbour board met on Tuesday."
TYPED = text(72, 700, "Typed.")


def scan(form, rotation=0):
    page = pdfium.PdfDocument(build(text(72, 700, WORDS, 14)))[0]
    page.render(scale=2, rotation=rotation).to_pil().save(buffer := io.BytesIO(), form)
    return buffer.getvalue()


def read(data, **options):
    source = Source("https://a.test/f", "https://a.test/f", input_types.recognise(None, data), data)
    return extract(source, ContentOptions(**options))


@pytest.mark.parametrize("form", ["PDF", "PNG", "TIFF"])
def test_a_scan_is_read_with_a_note(form):
    document = read(scan(form))
    assert WORDS in document.content
    assert document.warnings == [
        "Text on page 1 came from OCR with --ocr-language eng, and may have mistakes."
    ]


@pytest.mark.parametrize("rotation", [90, 180, 270])
def test_a_short_scan_is_read_the_right_way_up(rotation):
    assert WORDS in read(scan("PNG", rotation)).content


def test_a_stamp_on_a_scan_does_not_stand_for_its_text():
    pdf = pdfium.PdfDocument(scan("PDF"))
    stamp = pdfium.PdfDocument(build(text(72, 30, "Filed, page 1")))
    page = pdf[0]
    page.insert_obj(stamp.page_as_xobject(0, pdf).as_pageobject())
    page.gen_content()
    pdf.save(buffer := io.BytesIO())
    assert "Filed" in read(buffer.getvalue(), ocr="never").content
    content = read(buffer.getvalue()).content
    assert (content.count(WORDS), content.count("Filed")) == (1, 1)


def test_ocr_reports_its_progress_from_a_worker():
    notes, context = [], contextvars.copy_context()
    context.run(pool.on_report.set, notes.append)
    try:
        assert WORDS in context.run(pool.call, to_html, scan("PDF"), timeout=600)[0]
    finally:
        pool.trim()
    assert notes == ["OCR: 0 of 1 pages"]


def test_without_tesseract_some_text_warns_and_none_fails(monkeypatch):
    monkeypatch.setenv("AGET_TESSERACT_COMMAND", "/nowhere")
    assert "tesseract was not found" in read(build(TYPED, PICTURE)).warnings[-1]
    with pytest.raises(AgetError, match="Install it"):
        read(build(PICTURE))


@pytest.mark.parametrize(
    ("data", "options", "code"),
    [
        (build(PICTURE), {"ocr": "never"}, Code.UNSUPPORTED_CONTENT),
        (build(PICTURE), {"ocr_language": "none"}, Code.BACKEND_UNAVAILABLE),
        (build(*[PICTURE] * (MAX_OCR_PAGES + 1)), {}, Code.LIMIT_EXCEEDED),
        (b"\x89PNG\r\n\x1a\ncut", {}, Code.UNSUPPORTED_CONTENT),
        (build(TYPED), {"pages": "2-"}, Code.USAGE),
        (build(TYPED), {"pages": "3-1"}, Code.USAGE),
        (build(TYPED), {"ocr_language": "../a"}, Code.USAGE),
    ],
    ids="never language limit damaged past-the-end backwards path".split(),
)
def test_refusals(data, options, code):
    with pytest.raises(AgetError) as caught:
        read(data, **options)
    assert (caught.value.code, bool(caught.value.retry)) == (code, True)


def test_chosen_pages_keep_their_numbers():
    data = build(*(text(72, 400, word) for word in ("Ant.", "Bee.", "Cat.", "Dog.")))
    content = read(data, pages="2,4-").content
    assert [word in content for word in ("Ant", "Bee", "Cat", "Dog")] == [False, True, False, True]
    assert [number in content for number in "1234"] == [False, True, False, True]


def test_a_long_list_of_pages_is_cut():
    assert name_pages(list(range(2, 2001, 2))) == "pages 2, 4, 6, 8, 10, 12, 14, 16 and 992 more"


def test_a_gzipped_document_is_unpacked(aget, site):
    packed = gzip.compress(build(TYPED))
    site["/a.gz"] = Reply(packed, type="application/gzip")
    site["/b.gz"] = Reply(packed[:-20], type="application/gzip")
    assert "Typed." in aget.data("get", site("/a.gz"))["content"]
    assert "damaged" in aget.error("get", site("/b.gz"))["message"]
