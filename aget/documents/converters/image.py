"""The text in an image. A TIFF file can have many pages."""

import io
import warnings
from functools import partial

from PIL import Image, ImageOps

from aget.documents.ocr.scans import read_scans
from aget.documents.page_numbers import chosen_pages
from aget.errors import AgetError, Code, damaged_file
from aget.extraction.document import Document, Source
from aget.html.writers.writing import write_whole
from aget.jobs.content import ContentOptions

MAX_PIXELS = 80_000_000
# The letters of a screenshot are too small for tesseract.
ENLARGED_BELOW_PIXELS = 2_500_000

_FORMATS = ("PNG", "JPEG", "TIFF", "GIF", "WEBP", "BMP")


def convert(source: Source, options: ContentOptions) -> Document:
    try:
        with (
            warnings.catch_warnings(action="ignore"),
            Image.open(io.BytesIO(source.data), formats=_FORMATS) as image,
        ):
            count = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1
            numbers = chosen_pages(options, count)
            found, notes = read_scans(numbers, partial(_draw, image), options, has_text=False)
    except Image.DecompressionBombError:
        raise _too_large() from None
    except (OSError, ValueError, SyntaxError, EOFError, TypeError):
        raise damaged_file("image") from None
    if not found:
        retry = "Save it with --raw --output FILE, or name its language with --ocr-language."
        raise AgetError(Code.UNSUPPORTED_CONTENT, "OCR found no text in the image.", retry)
    pages = (f"<aget-page>{n}</aget-page>{found.get(n, '')}" if count > 1 else found[n] for n in numbers)
    document = write_whole(f"<html><body>{''.join(pages)}</body></html>", source.base_url, options)
    document.warnings += notes
    return document


def _draw(image: Image.Image, number: int) -> Image.Image:
    image.seek(number - 1)
    if image.width * image.height > MAX_PIXELS:
        raise _too_large()
    upright = ImageOps.exif_transpose(image)
    if upright.has_transparency_data:
        upright = Image.alpha_composite(Image.new("RGBA", upright.size, "white"), upright.convert("RGBA"))
    elif upright.mode.startswith("I;16"):
        upright = upright.convert("I").point(lambda level: level / 256)
    grey = upright.convert("L")
    return ImageOps.scale(grey, 2) if grey.width * grey.height < ENLARGED_BELOW_PIXELS else grey


def _too_large() -> AgetError:
    message = f"The image has more than {MAX_PIXELS:,} pixels."
    return AgetError(Code.LIMIT_EXCEEDED, message, "Save it with --raw --output FILE, and scale it down.")
