"""Text, Markdown and XML come through as they are."""

import html

from aget.extraction import links
from aget.extraction.document import Document, Source
from aget.jobs.content import ContentOptions


def convert(source: Source, options: ContentOptions) -> Document:
    text = source.text
    document = Document(
        f"<pre>{html.escape(text, quote=False)}</pre>" if options.content_format == "html" else text
    )
    document.links, document.link_count = links.in_text(text, links.Resolver(source.base_url))
    return document
