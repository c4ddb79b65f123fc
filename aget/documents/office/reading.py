"""The stages of reading an office file or a book, in order."""

import zipfile
import zlib
from importlib import import_module

# Only `to_markdown` and `to_markdown_bytes` have a hosted mode. `to_document` is compiled code with none.
from anydoc import ConvertError, EncryptedError, ResourceLimitError, format_from_bytes, to_document

from aget.documents.office import books
from aget.documents.office.check import missing_text
from aget.documents.office.info import head_of
from aget.documents.office.markup import ModelWriter
from aget.documents.office.package import Additions, Package, too_large
from aget.documents.office.writer import OfficeWriter
from aget.errors import AgetError, Code, damaged_file, locked_file
from aget.extraction.input_types import BARE_WORKBOOKS

_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_ENCRYPTED_STREAM = "EncryptedPackage".encode("utf-16-le")
# The module that reads each kind. Its `read` takes a `Package`, or the bytes of a file that is no ZIP
# archive, and gives an `OfficeDocument`.
_READERS = {
    "doc": "legacy.doc",
    "ppt": "legacy.ppt",
    "rtf": "legacy.rtf",
    "docx": "word",
    "odt": "open_text",
    "pptx": "pptx",
    "odp": "odp",
    "ods": "workbooks.reading",
    "xlsx": "workbooks.reading",
}
# Each puts into the file's text what anydoc would pass over.
_PREPARERS = {
    "epub": books.prepare,
}


def to_html(data: bytes) -> tuple[str, list[str]]:
    """An HTML document, and warnings."""
    head, body, warnings = read_file(data)
    return f"<html><head>{head}</head><body>{body}</body></html>", warnings


def read_file(data: bytes, outer: Package | None = None) -> tuple[str, str, list[str]]:
    """The HTML of the head and of the body, and warnings. An embedded file has an `outer` one."""
    try:
        return _read(data, outer)
    except EncryptedError:
        raise locked_file("file") from None
    except ResourceLimitError as error:
        raise too_large(f"The file is too large to read: {error}.") from None
    except RecursionError:
        raise too_large("The file's content is nested too deeply to read.") from None
    except (ConvertError, zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeError):
        raise damaged_file("file") from None


def _kind_of(data: bytes) -> str | None:
    if data.startswith(_COMPOUND_FILE):
        from aget.documents.office.legacy.compound import kind_of

        return kind_of(data)
    return "xlsx" if data.startswith(BARE_WORKBOOKS) else format_from_bytes(data)


def _read(data: bytes, outer: Package | None) -> tuple[str, str, list[str]]:
    package = Package(data, outer) if data.startswith(b"PK") else None
    kind = _kind_of(data)
    if kind is None or kind == "pdf":
        if _ENCRYPTED_STREAM in data:
            raise locked_file("file")
        raise AgetError(
            Code.UNSUPPORTED_CONTENT,
            "The body is an archive, a damaged document, or a kind of file that aget does not read.",
            "Save it with --raw --output FILE.",
        )
    head, more = head_of(package) if package else "", Additions()
    if reader := _READERS.get(kind):
        document = import_module(f"{__package__}.{reader}").read(package or data)
        body, warnings = OfficeWriter().write(document)
        return head, body, warnings + missing_text(document)
    if package:
        if prepare := _PREPARERS.get(kind):
            more = prepare(package)
        data = package.to_bytes()
    body = ModelWriter(to_document(data), kind).write()
    return head, f"{body and more.before}{body}{more.after}", list(more.warnings)
