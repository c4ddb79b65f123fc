"""JSON comes through as it is."""

from aget.extraction.converters.text import convert

__all__ = ["convert"]
