"""Reads Scrapy's responses."""

from scrapy.http import Response, TextResponse


def text_of(response: Response) -> str:
    return (response if isinstance(response, TextResponse) else response.replace(cls=TextResponse)).text


def header_of(response: Response, name: str) -> str | None:
    value = response.headers.get(name)
    return value.decode("latin-1") if value else None
