"""An office file or a book, by way of HTML."""

from aget.documents.office import long_tables
from aget.documents.office.reading import to_html
from aget.extraction.document import Document, Source
from aget.jobs.content import ContentOptions


def convert(source: Source, options: ContentOptions) -> Document:
    markup, warnings = to_html(source.data)
    document = long_tables.write(markup, source.base_url, options)
    document.warnings += warnings
    return document
