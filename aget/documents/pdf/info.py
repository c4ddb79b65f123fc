"""Writes a PDF's information dictionary as the head of an HTML document."""

import ctypes
import re
from datetime import datetime
from html import escape

import pypdfium2 as pdfium
from pypdfium2 import raw

_NAMES = {"Author": "author", "Subject": "description", "Keywords": "keywords"}
_DATES = {"CreationDate": "article:published_time", "ModDate": "article:modified_time"}
_DATE = re.compile(r"(?:D:)?(\d{8})(?:(\d{4}(?:\d\d)?)(Z|[+-]\d\d(?:'?\d\d)?)?)?")


def head_of(pdf: pdfium.PdfDocument) -> str:
    tags = [f"<title>{escape(title)}</title>"] if (title := _entry(pdf, "Title")) else []
    for key, name in _NAMES.items():
        if value := _entry(pdf, key):
            tags.append(f'<meta name="{name}" content="{escape(value)}">')
    for key, name in _DATES.items():
        if date := _iso_date(_entry(pdf, key)):
            tags.append(f'<meta property="{name}" content="{date}">')
    return "".join(tags)


def _entry(pdf: pdfium.PdfDocument, key: str) -> str:
    # pypdfium2's own getter raises on text that is not valid UTF-16.
    value = ctypes.create_string_buffer(raw.FPDF_GetMetaText(pdf, key.encode(), None, 0))
    raw.FPDF_GetMetaText(pdf, key.encode(), value, len(value))
    return " ".join(re.sub("[\x00-\x1f\ufffe\uffff]", " ", value.raw.decode("utf-16-le", "replace")).split())


def _iso_date(value: str) -> str | None:
    if not (match := _DATE.match(value)):
        return None
    day, time, zone = match.groups("")
    try:
        moment = datetime.fromisoformat(f"{day}T{time or '00'}" + zone.replace("'", ""))
    except ValueError:
        return None
    return (moment if time else moment.date()).isoformat()
