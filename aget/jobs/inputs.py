"""Reads the text files that people give aget."""

import contextlib
import sys
from collections.abc import Iterable
from pathlib import Path

from aget import urls
from aget.errors import AgetError, Reason, io_error, usage_error
from aget.jobs.addresses import STANDARD_INPUT
from aget.limits import MAX_BODY_BYTES, body_too_large


def read_bytes(path: Path) -> bytes:
    with path.open("rb") as file:
        # A buffer of the limit's size would be fresh memory for each file.
        size = min(path.stat().st_size, MAX_BODY_BYTES)
        if len(data := file.read(size + 1)) > size:  # A pipe states no size.
            data += file.read(MAX_BODY_BYTES - size)
    if len(data) > MAX_BODY_BYTES:
        raise body_too_large()
    return data


def decode(data: bytes, name: str) -> str:
    """UTF-8, or whatever a byte order mark declares."""
    from w3lib.encoding import read_bom

    encoding, mark = read_bom(data)
    try:
        text = data.removeprefix(mark or b"").decode(encoding or "utf-8")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise usage_error(f"Line {line} of {name} is not UTF-8.", "Save the file as UTF-8.") from None
    if "\0" in text:
        raise usage_error(f"{name} is not UTF-8 text.", "Save the file as UTF-8.")
    return text


def read_text(path: Path) -> str:
    try:
        return decode(read_bytes(path), str(path))
    except OSError as error:
        raise io_error(error) from None


def standard_input() -> bytes:
    data = sys.stdin.buffer.read(MAX_BODY_BYTES + 1)
    if len(data) > MAX_BODY_BYTES:
        raise body_too_large()
    return data


def piped_text() -> str:
    return decode(standard_input(), "standard input")


def local_path(url: str) -> Path:
    """The file that a `file:` input names, as a literal path or as a proper URL."""
    from urllib.parse import urlsplit
    from urllib.request import url2pathname

    literal = Path(url[len("file:") :].removeprefix("//"))
    if literal.exists():
        return literal
    parts = urlsplit(url)
    if parts.netloc.lower() not in ("", "localhost"):
        raise AgetError(
            Reason.FILE_UNREADABLE,
            f"There is no local file {literal}.",
            "An absolute path takes three slashes: file:///path/page.html.",
        )
    return Path(url2pathname(parts.path))


def local_files(addresses: Iterable[str]) -> list[Path]:
    """The files that these name. An address that names none fails when it is fetched."""
    found = []
    for address in filter(urls.is_file, addresses):
        with contextlib.suppress(AgetError, OSError, ValueError):
            if (path := local_path(address)).is_file():
                found.append(path)
    return found


def base_url(url: str) -> str:
    """What the relative links of an input resolve against; `raw:` and piped input have no such address."""
    if urls.is_file(url) and url != STANDARD_INPUT:
        return local_path(url).absolute().as_uri()
    return url if urls.is_http(url) else ""
