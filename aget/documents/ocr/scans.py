"""Whether the pictured pages of a file are read, and what the user is told."""

import io
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import TYPE_CHECKING

from aget.documents.ocr import markup, tesseract
from aget.documents.page_numbers import name_pages
from aget.errors import AgetError, Code, Reason
from aget.jobs.content import ContentOptions
from aget.workers import page_worker

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_OCR_PAGES = 20
MAX_SIDE = 5000  # pixels
MAX_THREADS = 4
# Paper has one light shade, which with those near it covers most of the picture.
MIN_PAPER_SHADE = 150
SHADE_RANGE = 40
MIN_PAPER_SHARE = 0.75

Draw = Callable[[int], "Image"]


def read_scans(
    numbers: list[int], draw: Draw, options: ContentOptions, has_text: bool
) -> tuple[dict[int, str], list[str]]:
    """The HTML of each page where text was found, and warnings. What stops OCR fails a file with no text."""
    if not numbers:
        return {}, []
    now, later = numbers[:MAX_OCR_PAGES], numbers[MAX_OCR_PAGES:]
    try:
        command, finds_turn = _ready(options)
        if later and not has_text:
            raise _too_many(numbers, now)
        found = _read(command, now, draw, options.ocr_language, finds_turn)
    except AgetError as error:
        if not has_text:
            raise
        return {}, [f"The pictures on {name_pages(numbers)} were not read. {error}"]
    source = f"OCR with --ocr-language {options.ocr_language}"
    warnings = (
        [f"Text on {name_pages(list(found))} came from {source}, and may have mistakes."] if found else []
    )
    return found, warnings + ([str(_too_many(numbers, later[:MAX_OCR_PAGES]))] if later else [])


def is_paper(picture: "Image") -> bool:
    counts = picture.convert("L").histogram()
    commonest = max(sum(counts[shade : shade + SHADE_RANGE]) for shade in range(MIN_PAPER_SHADE, 256))
    return commonest >= MIN_PAPER_SHARE * sum(counts)


def _too_many(numbers: list[int], part: list[int]) -> AgetError:
    return AgetError(
        Code.LIMIT_EXCEEDED,
        f"{len(numbers):,} pages are pictures, and OCR reads {MAX_OCR_PAGES} at a time.",
        f"Read a part with --pages {part[0]}-{part[-1]}.",
    )


def _ready(options: ContentOptions) -> tuple[str, bool]:
    """The command, and whether it can tell which way up a page is."""
    if options.ocr == "never":
        raise AgetError(Reason.OCR_NEEDED, "A scan or an image needs OCR, which is off.", "Use --ocr auto.")
    if not (command := tesseract.find()):
        raise AgetError(
            Reason.OCR_NEEDED,
            "A scan or an image needs OCR, and tesseract was not found.",
            f"Install it (Debian: tesseract-ocr) or set {tesseract.VARIABLE}, then fetch with --fresh.",
        )
    installed = tesseract.languages(command)
    if missing := [name for name in options.ocr_language.split("+") if name not in installed]:
        offered = [name for name in installed[:20] if name != "osd"]
        raise AgetError(
            Code.BACKEND_UNAVAILABLE,
            f"tesseract lacks the language {missing[0]}.",
            f"Install it, or give --ocr-language one of: {', '.join(offered)}.",
        )
    return command, "osd" in installed


def _read(command: str, numbers: list[int], draw: Draw, language: str, finds_turn: bool) -> dict[int, str]:
    def recognise(picture: "Image") -> str:
        tables = [tesseract.words_of(command, _encoded(picture), language, finds_turn)]
        # tesseract cannot tell which way up a few lines are.
        if markup.may_be_turned(tables[0]) and is_paper(picture):
            for angle in (180, 90, 270):
                turned = _encoded(picture.rotate(angle, expand=True))
                tables.append(tesseract.words_of(command, turned, language, finds_turn=False))
                if not markup.may_be_turned(tables[-1]):
                    break
        return markup.to_html(max(tables, key=markup.sure_letters))

    threads, texts = min(os.cpu_count() or 1, MAX_THREADS), list[str]()
    # Drawn in this thread, as PDFium needs, and only a few at once.
    pictures = map(draw, numbers)
    with ThreadPoolExecutor(threads) as pool:
        while batch := list(islice(pictures, threads)):
            page_worker.report(f"OCR: {len(texts)} of {len(numbers)} pages")
            texts += pool.map(recognise, batch)
    return {number: text for number, text in zip(numbers, texts, strict=True) if text}


def _encoded(picture: "Image") -> bytes:
    """Never the file's own bytes: tesseract takes what it cannot decode for a list of paths and URLs."""
    picture.convert("L").save(buffer := io.BytesIO(), "PNG", compress_level=1)
    return buffer.getvalue()
