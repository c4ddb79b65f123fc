"""A PDF, by way of HTML."""

from html import escape

from aget.documents import pdf
from aget.extraction.document import Document, OmittedPart, Source
from aget.html.writers.writing import write_whole
from aget.jobs.content import ContentOptions


def convert(source: Source, options: ContentOptions) -> Document:
    markup, warnings, margins = pdf.to_html(source.data, options)
    document = write_whole(markup, source.base_url, options)
    document.warnings += warnings
    if margins:
        lines = write_whole(
            "".join(f"<p>{escape(line)}</p>" for line in margins), "", ContentOptions()
        ).content
        document.omitted = [OmittedPart("scraps", "Headers, footers and line numbers", lines)]
    return document
