"""The stages of extraction, in order."""

import html
import json

from lxml import etree
from markdownify import markdownify

from aget.envelope import to_json
from aget.errors import AgetError, Code
from aget.extraction import links, tree
from aget.extraction.document import Document, Source
from aget.extraction.html_writer import write_html
from aget.extraction.media import Kind
from aget.extraction.metadata import read_metadata
from aget.extraction.options import ContentOptions
from aget.extraction.text_writer import write_text
from aget.extraction.tree import Element

MAX_MARKUP_DEPTH = 100


def extract(source: Source, options: ContentOptions) -> Document:
    if isinstance(source.body, bytes):
        raise AgetError(Code.UNSUPPORTED_CONTENT, "aget cannot read PDF files.")
    read = _from_html if source.kind is Kind.HTML else _from_text
    document = read(source.body, source.base_url, options)
    if options.content_format == "json":
        document.content = _as_json(source, document)
    return document


def _from_html(markup: str, base_url: str, options: ContentOptions) -> Document:
    root = tree.parse(markup)
    resolve = links.Resolver(base_url, root)
    document = Document("", read_metadata(root), source_html=markup)
    if options.wait_for_selector and not tree.select(root, options.wait_for_selector):
        document.warnings.append("Nothing matches --wait-for-selector, and the page was not rendered.")
    selected = tree.select(root, options.selector) if options.selector else []
    if options.selector and not selected:
        document.warnings.append("Nothing matches --selector, so this is the page's main content.")
    if options.exclude_selector:
        tree.remove(root, tree.select(root, options.exclude_selector))
    roots = [element for element in selected if element is root or root in element.iterancestors()]
    document.links, document.link_count = links.in_html(roots if selected else [root], resolve)
    if options.content_format == "html":
        document.content = write_html(roots if selected else [tree.body_of(root)], resolve)
        return document
    etree.strip_elements(root, "script", "style", "template", "svg", with_tail=False)
    if not selected:
        roots = [tree.body_of(root) if options.full_page else _main_content(root)]
    if options.content_format == "markdown":
        document.content = "\n\n".join(_markdown(element, resolve) for element in roots)
    else:
        document.content = write_text(roots)
    return document


def _main_content(root: Element) -> Element:
    for path in (".//main", ".//*[@role='main']"):
        if (main := root.find(path)) is not None and tree.line_of(main):
            return main
    return tree.body_of(root)


def _markdown(root: Element, resolve: links.Resolver) -> str:
    depth = 0
    for event, element in etree.iterwalk(root, events=("start", "end")):
        depth += 1 if event == "start" else -1
        if depth > MAX_MARKUP_DEPTH or element.tag == "span":
            element.tag = "span"
        for name in ("href", "src"):
            if event == "start" and (reference := element.get(name)):
                element.set(name, resolve(reference) or reference)
    etree.strip_tags(root, "span")
    markup = etree.tostring(root, method="html", encoding="unicode", with_tail=False)
    return markdownify(markup, heading_style="atx", bs4_options="lxml").strip()


def _from_text(text: str, base_url: str, options: ContentOptions) -> Document:
    """Text, Markdown, JSON and XML come through as they are."""
    document = Document(
        f"<pre>{html.escape(text, quote=False)}</pre>" if options.content_format == "html" else text
    )
    document.links, document.link_count = links.in_text(text, links.Resolver(base_url))
    if options.selector or options.exclude_selector:
        document.warnings.append("The body is not HTML, so selectors do not apply.")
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
