"""Finds things in stored pages: outlines, excerpts, search and fields. No Scrapy, and no network."""
