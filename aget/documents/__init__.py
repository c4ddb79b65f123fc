"""Input that is no web page: PDFs, office files, images and data."""
