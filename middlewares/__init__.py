"""Downloader middlewares, installed as `aget.middlewares`."""
