"""Chooses a body's character encoding in a browser's order: mark, header, markup, then a guess."""

import re

from scrapy.http import Response
from scrapy.utils.httpobj import urlparse_cached
from w3lib import encoding

# UTF-8 with a stray byte is still UTF-8. Text in other encodings forms far fewer valid sequences by chance.
MIN_UTF8_CHARS_PER_FAULT = 4
# The detector reads only a few megabytes a second.
MAX_BYTES_GUESSED_FROM = 1024 * 1024

_SHIFT_TO_JAPANESE = (b"\x1b$B", b"\x1b$@")


def encoding_of(response: Response) -> str:
    content_type, body = (response.headers.get("Content-Type") or b"").decode("latin-1"), response.body
    # Plain text may quote a <meta> tag without meaning it.
    is_markup = re.search("(?i)html|xml", content_type) or re.match(rb"\s*<", body)
    return (
        encoding.read_bom(body)[0]
        or encoding.http_content_type_encoding(content_type)
        or (encoding.html_body_declared_encoding(body) if is_markup else None)
        or ("utf-8" if _is_utf8(body) else _guess(response))
    )


def _is_utf8(body: bytes) -> bool:
    if body.isascii():
        return not any(shift in body for shift in _SHIFT_TO_JAPANESE)
    text = body.decode(errors="ignore")
    faults = len(body) - len(text.encode())
    return len(text) - len(text.encode("ascii", errors="ignore")) >= faults * MIN_UTF8_CHARS_PER_FAULT


def _guess(response: Response) -> str:
    """Firefox's detector, which takes the top-level domain as a hint."""
    from chardetng_py import detect

    domain = re.search(r"\.([a-z][a-z0-9-]*)\.?$", urlparse_cached(response).hostname or "")
    first = re.search(rb"[\x1b\x80-\xff]", response.body)
    sample = response.body[max(0, first.start() - 1024) if first else 0 :]
    if len(sample) > MAX_BYTES_GUESSED_FROM:
        # The detector rules out an encoding whose last character is cut. These bytes are part of none.
        end = max(sample.rfind(byte, 0, MAX_BYTES_GUESSED_FROM) for byte in b"\n <")
        sample = sample[: end if end > MAX_BYTES_GUESSED_FROM // 2 else MAX_BYTES_GUESSED_FROM]
    name: str = detect(sample, allow_utf8=True, tld=domain[1].encode() if domain else None)
    return encoding.resolve_encoding(name) or name
