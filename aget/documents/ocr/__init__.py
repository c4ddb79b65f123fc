"""Reads the text in pictures, with an installed tesseract."""
