"""JSON comes through as it is."""

from aget.documents.converters.text import convert

__all__ = ["convert"]
