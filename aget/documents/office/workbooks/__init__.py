"""Workbooks. A reader for each format fills the `model`, and `writing` turns that into text."""
