"""A PDF, by way of HTML."""

from aget.extraction import pdf
from aget.extraction.document import Document, Source
from aget.extraction.writing import write_whole
from aget.jobs.content import ContentOptions


def convert(source: Source, options: ContentOptions) -> Document:
    markup, warnings = pdf.to_html(source.data, options)
    document = write_whole(markup, source.base_url, options)
    document.warnings += warnings
    return document
