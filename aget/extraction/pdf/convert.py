"""The stages of reading a PDF, in order."""

from contextlib import closing
from itertools import groupby

import pypdfium2 as pdfium
from pypdfium2 import raw

from aget.errors import AgetError, Code
from aget.extraction.pdf.blocks import blocks_of
from aget.extraction.pdf.drawing import Drawing
from aget.extraction.pdf.info import head_of
from aget.extraction.pdf.layout import parts_of
from aget.extraction.pdf.margins import without_margins
from aget.extraction.pdf.markup import Writer
from aget.extraction.pdf.reader import Layer, PageReader
from aget.extraction.pdf.text import body_size

MAX_PAGES = 10_000


def to_html(data: bytes) -> tuple[str, list[str]]:
    """An HTML document in which `<aget-page>` begins each page, and warnings."""
    with closing(_open(data)) as pdf:
        if len(pdf) > MAX_PAGES:
            raise AgetError(
                Code.LIMIT_EXCEEDED,
                f"The PDF has {len(pdf):,} pages, and the limit is {MAX_PAGES:,}.",
                "Split it into smaller files.",
            )
        head = head_of(pdf)
        pages = [_read_page(pdf, index) for index in range(len(pdf))]
    warnings = _check_for_text(pages)
    body = _body([page or [Layer([], Drawing())] for page in pages])
    return f"<html><head>{head}</head><body>{body}</body></html>", warnings


def _open(data: bytes) -> pdfium.PdfDocument:
    try:
        return pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        # PDFium keeps the last file's error code when a file opens but has no pages.
        if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY) and b"/Encrypt" in data:
            raise AgetError(
                Code.UNSUPPORTED_CONTENT,
                "The PDF is locked with a password or a key.",
                "Get an unlocked copy.",
            ) from None
        raise _damaged() from None


def _damaged() -> AgetError:
    return AgetError(Code.UNSUPPORTED_CONTENT, "The PDF is damaged or incomplete.", "Get another copy.")


def _read_page(pdf: pdfium.PdfDocument, index: int) -> list[Layer] | None:
    try:
        with closing(pdf[index]) as page:
            return PageReader(page).read()
    except pdfium.PdfiumError:
        return None


def _check_for_text(pages: list[list[Layer] | None]) -> list[str]:
    damaged = [number for number, page in enumerate(pages, 1) if page is None]
    blank = [number for number, page in enumerate(pages, 1) if page == []]
    if not any(pages):
        if damaged:
            raise _damaged()
        raise AgetError(
            Code.UNSUPPORTED_CONTENT,
            "The PDF has no text: it is a scan, or its pages are pictures or blank.",
            "Run it through an OCR tool, such as ocrmypdf.",
        )
    problems = (("no text (blank, a picture or a scan)", blank), ("damage, so nothing was read,", damaged))
    return [f"The PDF has {problem} on {_name_pages(numbers)}." for problem, numbers in problems if numbers]


def _name_pages(numbers: list[int]) -> str:
    runs = [[n for _, n in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])]
    named = ", ".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs)
    return f"pages {named}" if numbers[1:] else f"page {named}"


def _body(pages: list[list[Layer]]) -> str:
    size = body_size(phrase for page in pages for phrase in page[0].phrases)
    trimmed = without_margins([page[0].phrases for page in pages], size)
    laid_out = [
        blocks_of(
            [part for layer in (Layer(main, page[0].drawing), *page[1:]) for part in parts_of(*layer)], size
        )
        for main, page in zip(trimmed, pages, strict=True)
    ]
    writer = Writer([block for blocks in laid_out for block in blocks])
    return "\n".join(
        part
        for number, blocks in enumerate(laid_out, 1)
        for part in (f"<aget-page>{number}</aget-page>", *writer.write(blocks))
    )
