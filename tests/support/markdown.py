"""Extracts HTML, and reads the Markdown back as a CommonMark renderer with tables does."""

import lxml.html
from markdown_it import MarkdownIt

from aget.extraction import input_types
from aget.extraction.document import Source
from aget.extraction.extract import extract
from aget.jobs import values
from aget.jobs.content import ContentOptions

URL = "https://h.example/docs/guide/a.html"
RENDERER = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"])


def read(body, kind=input_types.HTML, **options):
    return extract(Source(URL, URL, kind, body), values.build(ContentOptions, options))


def markdown(html, *backend, **options):
    """The whole page, so that the main-content model has no say."""
    keys = [f"aget.{option}" for option in backend]
    return read(html, **{"full_page": True, "backend_option": keys} | options).content


def render(text):
    return lxml.html.document_fromstring(f"<html><body>{RENDERER.render(text)}</body></html>").body


def words(element):
    return " ".join(element.text_content().split())
