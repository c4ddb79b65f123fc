"""Turns a PDF into simple HTML, for the writers that serve web pages."""

from aget.documents.pdf.convert import to_html

__all__ = ["to_html"]
