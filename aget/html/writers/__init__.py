"""Writes a tree as Markdown, text or HTML."""
