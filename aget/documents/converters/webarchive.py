"""A page that Safari saved: a property list of its files, with one such list for each frame."""

import plistlib
from collections import deque
from importlib import import_module
from typing import Any
from xml.parsers.expat import ExpatError

from aget.documents.saved.page import Resource, SavedPage, finder
from aget.errors import damaged_file
from aget.extraction import input_types
from aget.extraction.document import Document, Source
from aget.jobs.content import ContentOptions


def convert(source: Source, options: ContentOptions) -> Document:
    try:
        main, *others = _resources(plistlib.loads(source.data))
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError, ExpatError):
        raise damaged_file("web archive") from None
    kind = input_types.recognise(main.content_type, main.data)
    if kind in input_types.PAGES:
        return SavedPage(finder({file.url: file for file in reversed(others)}), options).convert(main, source)
    # Safari saves a text or a PDF that it shows in the same way.
    inner = Source(source.url, main.url, kind, main.text if kind.is_text else main.data)
    document: Document = import_module(kind.converter).convert(inner, options)
    return document


def _resources(archive: Any) -> list[Resource]:
    found, seen, waiting = list[Resource](), set[int](), deque([archive])
    while waiting:
        # A binary list can hold one object in many places, and even in itself.
        if id(archive := waiting.popleft()) not in seen:
            seen.add(id(archive))
            found += map(_resource, [archive["WebMainResource"], *archive.get("WebSubresources", ())])
            waiting += archive.get("WebSubframeArchives", ())
    return found


def _resource(entry: Any) -> Resource:
    content_type, data = str(entry.get("WebResourceMIMEType", "text/html")), entry.get("WebResourceData", b"")
    if not isinstance(data, bytes):
        raise TypeError
    if charset := entry.get("WebResourceTextEncodingName"):
        content_type += f"; charset={charset}"
    return Resource(str(entry.get("WebResourceURL", "")), content_type, data)
