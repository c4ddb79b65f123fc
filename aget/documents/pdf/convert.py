"""The stages of reading a PDF, in order."""

import re
from contextlib import closing

import pypdfium2 as pdfium
from pypdfium2 import raw

from aget.documents.ocr.pdf_pages import read_pictured
from aget.documents.page_numbers import chosen_pages, name_pages
from aget.documents.pdf.blocks import blocks_of
from aget.documents.pdf.drawing import Drawing
from aget.documents.pdf.headings import with_headings
from aget.documents.pdf.info import head_of
from aget.documents.pdf.layout import parts_of
from aget.documents.pdf.margins import without_margins
from aget.documents.pdf.markup import Writer
from aget.documents.pdf.reader import Layer, PageReader
from aget.documents.pdf.text import body_size
from aget.documents.pdf.visibility import is_scan
from aget.errors import AgetError, Code, damaged_file, locked_file
from aget.jobs.content import ContentOptions

MAX_PAGES = 10_000
MAX_STAMP_LENGTH = 120


def to_html(data: bytes, options: ContentOptions | None = None) -> tuple[str, list[str], list[str]]:
    """An HTML document in which `<aget-page>` begins each page, warnings, and the lines in the margins."""
    options = options or ContentOptions()
    with closing(_open(data)) as pdf:
        numbers = chosen_pages(options, len(pdf))
        if len(numbers) > MAX_PAGES:
            raise AgetError(
                Code.LIMIT_EXCEEDED,
                f"The PDF has {len(pdf):,} pages, and the limit is {MAX_PAGES:,}.",
                "Read a part with --pages.",
            )
        head = head_of(pdf)
        pages = [_read_page(pdf, number - 1) for number in numbers]
        textless = [number for number, page in zip(numbers, pages, strict=True) if page == []]
        scans, notes = read_pictured(
            pdf, _stamped(pdf, numbers, pages) or textless, options, has_text=any(pages)
        )
    blank = [number for number in textless if number not in scans]
    damaged = [number for number, page in zip(numbers, pages, strict=True) if page is None]
    warnings = _check_for_text(bool(any(pages) or scans), blank, damaged) + notes
    body, margins = _body([page or [Layer([], Drawing())] for page in pages], numbers, scans)
    return f"<html><head>{head}</head><body>{body}</body></html>", warnings, margins


def _open(data: bytes) -> pdfium.PdfDocument:
    try:
        return pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        # PDFium keeps the last file's error code when a file opens but has no pages.
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY) and b"/Encrypt" in data:
            raise locked_file("PDF") from None
        raise damaged_file("PDF") from None


def _read_page(pdf: pdfium.PdfDocument, index: int) -> list[Layer] | None:
    try:
        with closing(pdf[index]) as page:
            return PageReader(page).read()
    except pdfium.PdfiumError:
        return None


def _stamped(pdf: pdfium.PdfDocument, numbers: list[int], pages: list[list[Layer] | None]) -> list[int]:
    """The scanned pages, if the only text is what a scanner or a court prints on each, with its number."""
    stamps = {re.sub(r"\d", "", _letters(layers)) for layers in pages if layers}
    if len(stamps) != 1 or len(stamps.pop()) > MAX_STAMP_LENGTH:
        return []
    scanned = []
    for number, layers in zip(numbers, pages, strict=True):
        if layers is not None:
            with closing(pdf[number - 1]) as page:
                scanned += [number] if not layers or is_scan(page) else []
    return scanned


def _letters(layers: list[Layer]) -> str:
    return "".join(word.text for layer in layers for phrase in layer.phrases for word in phrase.words)


def _check_for_text(has_text: bool, blank: list[int], damaged: list[int]) -> list[str]:
    if not has_text:
        if damaged:
            raise damaged_file("PDF")
        raise AgetError(
            Code.UNSUPPORTED_CONTENT,
            "The PDF has no text: its pages are blank, drawings, or a scan in which OCR found none.",
            "Save it with --raw --output FILE, or name its language with --ocr-language.",
        )
    problems = (("no text (blank, a picture or a scan)", blank), ("damage, so nothing was read,", damaged))
    return [f"The PDF has {problem} on {name_pages(numbers)}." for problem, numbers in problems if numbers]


def _body(pages: list[list[Layer]], numbers: list[int], scans: dict[int, str]) -> tuple[str, list[str]]:
    size = body_size(phrase for page in pages for phrase in page[0].phrases)
    trimmed, margins = without_margins([page[0].phrases for page in pages], size)
    laid_out = []
    for main, page in zip(trimmed, pages, strict=True):
        blocks = with_headings(blocks_of(list(parts_of(main, page[0].drawing)), size), size)
        # Text that runs another way is a stamp or a label, and heads nothing.
        laid_out.append(blocks + blocks_of([part for layer in page[1:] for part in parts_of(*layer)], size))
    writer = Writer([block for blocks in laid_out for block in blocks])
    body = "\n".join(
        part
        for number, blocks in zip(numbers, laid_out, strict=True)
        for part in (f"<aget-page>{number}</aget-page>", *writer.write(blocks), scans.get(number))
        if part
    )
    return body, margins
