"""Draws the controls' references on a screenshot. The page itself is not touched."""

import io
from collections.abc import Iterable

from PIL import Image, ImageDraw, ImageFont

FONT_PIXELS = 11


def marked(png: bytes, marks: Iterable[tuple[str, float, float]]) -> bytes:
    """Each mark is a reference and its control's top left corner, which the label straddles."""
    picture = Image.open(io.BytesIO(png)).convert("RGB")
    draw, font = ImageDraw.Draw(picture), ImageFont.load_default(FONT_PIXELS)
    for reference, x, y in marks:
        corner = (max(1, x - 2), max(1, y - FONT_PIXELS + 2))
        left, top, right, bottom = draw.textbbox(corner, reference, font)
        draw.rectangle((left - 1, top - 1, right + 1, bottom + 1), fill="yellow")
        draw.text(corner, reference, "black", font)
    picture.save(written := io.BytesIO(), "PNG")
    return written.getvalue()
