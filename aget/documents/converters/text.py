"""Text, Markdown and XML come through as they are."""

import html

from aget.documents.data.feeds import Feed
from aget.extraction.document import Document, Source
from aget.html import links
from aget.jobs.content import ContentOptions


def convert(source: Source, options: ContentOptions) -> Document:
    text = source.text
    document = Document(
        f"<pre>{html.escape(text, quote=False)}</pre>" if options.content_format == "html" else text
    )
    document.links, document.link_count = links.in_text(text, links.Resolver(source.base_url))
    if feed := Feed.parse(text, source.base_url):
        entries = {link.url: link for link in feed.links()}
        document.links = [*entries.values(), *(link for link in document.links if link.url not in entries)]
        document.link_count = max(document.link_count, len(document.links))
    return document
