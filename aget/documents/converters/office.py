"""An office file or a book, by way of HTML."""

from aget.documents.office.reading import to_html
from aget.extraction.document import Document, Source
from aget.html.writers.writing import write_whole
from aget.jobs.content import ContentOptions


def convert(source: Source, options: ContentOptions) -> Document:
    markup, warnings = to_html(source.data)
    document = write_whole(markup, source.base_url, options)
    document.warnings += warnings
    return document
