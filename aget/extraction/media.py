"""Tells what a body is, from its declared type and, where that says nothing, its first bytes."""

import codecs
import re
from enum import Enum

from aget.errors import AgetError, Code


class Kind(Enum):
    HTML = "html"
    TEXT = "text"
    JSON = "json"
    PDF = "pdf"


_SNIFFED_BYTES = 1024
_UNDECLARED = ("", "application/octet-stream", "binary/octet-stream", "application/unknown", "*/*")
_MEDIA = ("image/", "audio/", "video/", "font/")
_WIDE_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
_BINARY_SIGNATURES = (
    b"\x89PNG\r\n",
    b"\xff\xd8\xff",
    b"GIF87a",
    b"GIF89a",
    b"PK\x03\x04",
    b"\x1f\x8b\x08",
    b"\x7fELF",
)
_HTML_START = re.compile(
    rb"\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype html|!--|"
    rb"(?:html|head|body|meta|title|script|main|article|div|table|h1|p)[\s>])",
    re.IGNORECASE,
)


def kind_of(content_type: str | None, body: bytes) -> Kind:
    media_type = (content_type or "").partition(";")[0].strip().lower()
    start = body[:_SNIFFED_BYTES].removeprefix(codecs.BOM_UTF8)
    if start.lstrip().startswith(b"%PDF-") or (media_type == "application/pdf" and b"%PDF-" in start):
        return Kind.PDF
    declared_text = media_type.startswith("text/") or media_type.endswith(("json", "xml"))
    if (
        start.startswith(_BINARY_SIGNATURES)
        or media_type.startswith(_MEDIA)
        or (not declared_text and b"\0" in start and not start.startswith(_WIDE_MARKS))
    ):
        raise AgetError(
            Code.UNSUPPORTED_CONTENT,
            f"The body ({media_type or 'of no declared type'}) is binary or media, with no text to give.",
            "Download it with another tool.",
        )
    if media_type in ("text/html", "application/xhtml+xml"):
        return Kind.HTML
    if media_type.endswith(("/json", "+json")):
        return Kind.JSON
    # A login page is often served under the type of the file that it guards.
    if (media_type in _UNDECLARED or media_type == "application/pdf") and _HTML_START.match(start):
        return Kind.HTML
    return Kind.TEXT
