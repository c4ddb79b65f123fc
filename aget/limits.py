"""Limits on input. The manual's page on fetching states them."""

from aget.errors import AgetError, Code

DEFAULT_TIMEOUT = 60
MAX_BODY_BYTES = 64 * 1024 * 1024
MAX_HEADER_BYTES = 256 * 1024
MAX_REDIRECTS = 10
MAX_URL_CHARS = 16_384


def body_too_large() -> AgetError:
    return AgetError(
        Code.LIMIT_EXCEEDED,
        f"The body is larger than {MAX_BODY_BYTES // 2**20} MB.",
        "Download it with another tool and give aget a part of it.",
    )
