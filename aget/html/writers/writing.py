"""Writes the chosen parts of a tree in the format that was asked for."""

from aget.extraction.document import Document
from aget.html import cleanup, filters, links, tree
from aget.html.links import Resolver
from aget.html.metadata.declared import read_metadata
from aget.html.metadata.linked_data import LinkedData
from aget.html.tree import Element
from aget.html.writers.markdown import write_markdown
from aget.jobs.content import ContentOptions, load_converter


def write(roots: list[Element], resolve: Resolver, options: ContentOptions) -> tuple[str, dict[str, int]]:
    """The content, and the offset in it of each id."""
    for root in roots:
        if options.content_format != "html":
            cleanup.shape(root)
        filters.thin_out(root, options.backend)
    if options.content_format == "html":
        from aget.html.writers.html_writer import write_html

        return write_html(roots, resolve, options.backend), {}
    if options.content_format != "markdown":
        from aget.html.writers.text_writer import write_text

        return write_text(roots), {}
    if options.markdown_converter:
        from aget.html.writers.html_writer import outer_html

        markup = "\n".join(
            outer_html(root, resolve, options.backend, "colspan", "rowspan", "start") for root in roots
        )
        return str(load_converter(options.markdown_converter)().convert(markup)).strip(), {}
    return write_markdown(roots, resolve, options.backend)


def write_whole(markup: str, base_url: str, options: ContentOptions) -> Document:
    """For a converter that has turned its input into HTML, all of which is content."""
    root, resolve = tree.parse(markup), Resolver(base_url)
    document = Document("", read_metadata(root, resolve, LinkedData(root)))
    document.links, document.link_count = links.in_html([root], resolve)
    document.content, document.anchors = write([tree.body_of(root)], resolve, options)
    return document
