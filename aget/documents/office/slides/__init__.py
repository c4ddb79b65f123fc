"""Presentations, and the reading order of their shapes."""
