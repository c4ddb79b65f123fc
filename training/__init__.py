"""Trains the main-content selector. See docs/main-content.md."""
