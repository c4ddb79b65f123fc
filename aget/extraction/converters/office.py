"""An office file or a book, by way of HTML."""

from aget.extraction.document import Document, Source
from aget.extraction.office.reading import to_html
from aget.extraction.writing import write_whole
from aget.jobs.content import ContentOptions


def convert(source: Source, options: ContentOptions) -> Document:
    markup, warnings = to_html(source.data)
    document = write_whole(markup, source.base_url, options)
    document.warnings += warnings
    return document
