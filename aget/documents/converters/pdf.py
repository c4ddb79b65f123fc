"""A PDF, by way of HTML."""

from aget.documents import pdf
from aget.extraction.document import Document, Source
from aget.html.writers.writing import write_whole
from aget.jobs.content import ContentOptions


def convert(source: Source, options: ContentOptions) -> Document:
    markup, warnings = pdf.to_html(source.data, options)
    document = write_whole(markup, source.base_url, options)
    document.warnings += warnings
    return document
