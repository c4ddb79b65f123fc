"""The stages of reading an office file or a book, in order."""

import zipfile
import zlib
from importlib import import_module

from aget.documents.office.check import missing_text
from aget.documents.office.info import head_of
from aget.documents.office.kinds import kind_of
from aget.documents.office.package import Package, too_large
from aget.documents.office.writer import OfficeWriter
from aget.errors import damaged_file

# The module that reads each kind. Its `read` takes a `Package`, or the bytes of a file that is no ZIP
# archive, and gives an `OfficeDocument`.
_READERS = {
    "doc": "legacy.doc",
    "ppt": "legacy.ppt",
    "rtf": "legacy.rtf",
    "docx": "word.docx",
    "odt": "opendocument.odt",
    "pptx": "slides.pptx",
    "odp": "slides.odp",
    "workbook": "workbooks.reading",
}


def to_html(data: bytes) -> tuple[str, list[str]]:
    """An HTML document, and warnings."""
    head, body, warnings = read_file(data)
    return f"<html><head>{head}</head><body>{body}</body></html>", warnings


def read_file(data: bytes, outer: Package | None = None) -> tuple[str, str, list[str]]:
    """The HTML of the head and of the body, and warnings. An embedded file has an `outer` one."""
    try:
        return _read(data, outer)
    except RecursionError:
        raise too_large("The file's content is nested too deeply to read.") from None
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeError):
        raise damaged_file("file") from None


def _read(data: bytes, outer: Package | None) -> tuple[str, str, list[str]]:
    package = Package(data, outer) if data.startswith(b"PK") else None
    kind, head = kind_of(package or data), head_of(package) if package else ""
    if package and kind == "epub":
        from aget.documents.office import books

        return head, *books.read(package)
    document = import_module(f"{__package__}.{_READERS[kind]}").read(package or data)
    body, warnings = OfficeWriter().write(document)
    return head, body, warnings + missing_text(document)
