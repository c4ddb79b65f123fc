"""Trains the main-content selector. See docs/content.md."""
