"""How the CPU time for a document grows with ten times the pages, rows, slides or paragraphs.

Given a folder, it compares the CPU time for its PDFs with that of liteparse, which must be installed.
"""

import sys
import time
from pathlib import Path
from statistics import median

from aget.extraction import input_types
from aget.extraction.document import Source
from aget.extraction.extract import extract
from aget.jobs.content import ContentOptions
from aget.workers.process import collect_rarely

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support import office, pdf

URL = "https://example.com/file"
SENTENCE = "The harbour board met on Tuesday, and agreed to dredge the channel before the spring tides."


def pdf_pages(count: int) -> bytes:
    table = "".join(
        pdf.text(72 + 120 * column, 400 - 14 * row, f"{row * column}.5")
        for row in range(9)
        for column in range(4)
    )
    return pdf.build(*[pdf.lines(72, 650, *[SENTENCE] * 15) + table] * count)


def xlsx_rows(count: int) -> bytes:
    return office.xlsx(
        Orders=[[f"Item {n}", (45000 + n % 999, 15), (n / 7, 4), "Paid"] for n in range(count)]
    )


def ods_rows(count: int) -> bytes:
    cells = "<table:table-cell><text:p>Item {0}</text:p></table:table-cell>" * 4
    rows = "".join(f"<table:table-row>{cells.format(n)}</table:table-row>" for n in range(count))
    return office.opendocument("spreadsheet", f'<table:table table:name="Orders">{rows}</table:table>')


GROWING = {
    "PDF pages": (50, pdf_pages),
    "XLSX rows": (5_000, xlsx_rows),
    "ODS rows": (5_000, ods_rows),
    "PPTX slides": (200, lambda count: office.pptx(*[("Plan", SENTENCE, SENTENCE)] * count)),
    "DOCX paragraphs": (2_000, lambda count: office.docx(*[office.paragraph(office.run(SENTENCE))] * count)),
    "RTF paragraphs": (2_000, lambda count: (r"{\rtf1 " + rf"{{\b {SENTENCE}}}\par " * count + "}").encode()),
    "EPUB paragraphs": (2_000, lambda count: office.epub("Minutes", f"<p>{SENTENCE}</p>" * count)),
}


def cpu(data: bytes) -> float:
    started = time.process_time()
    extract(Source(URL, URL, input_types.recognise(None, data), data), ContentOptions(ocr="never"))
    return time.process_time() - started


def beside_liteparse(folder: Path) -> None:
    from liteparse import LiteParse

    parser = LiteParse(ocr_enabled=False, output_format="markdown", quiet=True)
    files = [path.read_bytes() for path in sorted(folder.glob("*.pdf"))]
    ours = theirs = 0.0
    for data in files:  # In turn, so that a change of load falls on both.
        ours += cpu(data)
        started = time.process_time()
        parser.parse(data)
        theirs += time.process_time() - started
    print(f"{len(files)} PDFs: aget {ours:.2f} s, liteparse {theirs:.2f} s, {ours / theirs:.2f}x")


def growth() -> None:
    for name, (count, build) in GROWING.items():
        files = build(count), build(10 * count)
        cpu(files[0])
        small, large = map(median, zip(*(map(cpu, files) for _ in range(5)), strict=True))
        print(f"{count:,} {name}: {small:.3f} s; ten times as many: {large:.2f} s, {large / small:.1f}x")


if __name__ == "__main__":
    collect_rarely()  # As in aget's own processes.
    if sys.argv[1:]:
        beside_liteparse(Path(sys.argv[1]))
    else:
        growth()
