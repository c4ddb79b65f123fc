"""The stages of extraction, in order."""

import html
import json

from aget.envelope import to_json
from aget.extraction import cleanup, filters, links, tree
from aget.extraction.document import Document, Source
from aget.extraction.html_writer import write_html
from aget.extraction.markdown import write_markdown
from aget.extraction.media import Kind
from aget.extraction.metadata import front_matter, read_metadata
from aget.extraction.parts import PageParts
from aget.extraction.text_writer import write_text
from aget.extraction.tree import Element
from aget.jobs.content import ContentOptions


def extract(source: Source, options: ContentOptions) -> Document:
    base_url = options.backend.base_url or source.base_url
    if isinstance(source.body, bytes):
        document = _from_pdf(source.body, base_url, options)
    elif source.kind is Kind.HTML:
        document = _from_html(source.body, base_url, options, source.rendered)
    else:
        document = _from_text(source.body, base_url, options)
    document.warnings += options.backend.warnings()
    if options.content_format == "json":
        document.content = _as_json(source, document)
    elif options.front_matter:
        url = source.url if source.base_url else ""
        above = front_matter(url, document.metadata) + "\n\n"
        document.content = above + document.content
        document.anchors = {name: offset + len(above) for name, offset in document.anchors.items()}
    return document


def as_markdown(markup: str) -> str:
    """All of a piece of HTML whose links are absolute already."""
    return _from_html(markup, "", ContentOptions(full_page=True), rendered=False).content


def _from_html(markup: str, base_url: str, options: ContentOptions, rendered: bool) -> Document:
    root, backend = tree.parse(markup), options.backend
    resolve = links.Resolver(base_url, None if backend.base_url else root)
    document = Document("", read_metadata(root, resolve), source_html=markup)
    if options.wait_for_selector and not rendered and not tree.select(root, options.wait_for_selector):
        document.warnings.append("Nothing matches --wait-for-selector, and the page was not rendered.")
    selection = PageParts(root, resolve, options)
    document.warnings += selection.warnings
    document.links, document.link_count = links.in_html(selection.link_roots, resolve)
    if options.content_format != "html":
        selection.remove_clutter(document.metadata)
    document.content, document.anchors = _write(selection.roots, resolve, options)
    return document


def _write(
    roots: list[Element], resolve: links.Resolver, options: ContentOptions
) -> tuple[str, dict[str, int]]:
    for root in roots:
        if options.content_format != "html":
            cleanup.shape(root)
        filters.thin_out(root, options.backend)
    if options.content_format == "html":
        return write_html(roots, resolve, options.backend), {}
    if options.content_format == "markdown":
        return write_markdown(roots, resolve, options.backend)
    return write_text(roots), {}


def _from_pdf(data: bytes, base_url: str, options: ContentOptions) -> Document:
    from aget.extraction import pdf

    markup, warnings = pdf.to_html(data)
    root, resolve = tree.parse(markup), links.Resolver(base_url)
    document = Document("", read_metadata(root, resolve), warnings=[*warnings, *_unused_selectors(options)])
    document.links, document.link_count = links.in_html([root], resolve)
    document.content, document.anchors = _write([tree.body_of(root)], resolve, options)
    return document


def _unused_selectors(options: ContentOptions) -> list[str]:
    given = options.selector or options.exclude_selector
    return ["The body is not HTML, so selectors do not apply."] if given else []


def _from_text(text: str, base_url: str, options: ContentOptions) -> Document:
    """Text, Markdown, JSON and XML come through as they are."""
    document = Document(
        f"<pre>{html.escape(text, quote=False)}</pre>" if options.content_format == "html" else text
    )
    document.links, document.link_count = links.in_text(text, links.Resolver(base_url))
    document.warnings += _unused_selectors(options)
    return document


def _as_json(source: Source, document: Document) -> str:
    wrapped = to_json({"url": source.url, "title": document.metadata["title"], "content": document.content})
    if source.kind is not Kind.JSON:
        return wrapped
    try:
        json.loads(source.body, parse_constant=int)  # int() refuses NaN and Infinity, as JSON does.
    except (ValueError, RecursionError):
        document.warnings.append("The body is declared as JSON but does not parse, so there is no data key.")
        return wrapped
    # Spliced in as text, so that no number loses digits.
    return f'{wrapped[:-1]},"data":{document.content.strip()}}}'
