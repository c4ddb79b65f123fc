"""Keeps a reply within what clients pass on. They cut the rest out, and an offset would then skip it."""

import json
from collections.abc import Awaitable, Callable

from aget.reading import tokens

# Gemini CLI and Codex pass on about 40,000 bytes.
MAX_BYTES = 39_000
# The rest is for the warning about a call's unknown arguments.
MAX_ANSWER_BYTES = 37_500
_MARGIN = 0.97
_CUT = "\n[The reply is cut here, at the most that a client passes on.]"


def of(text: str) -> int:
    """Some clients count the text as JSON, in which a quote or a line break takes two bytes."""
    return len(json.dumps(text, ensure_ascii=False).encode(errors="replace"))


async def fitted(text: str, max_tokens: int, again: Callable[[int], Awaitable[str]]) -> str:
    """The text, or what `again` gives for a budget that is small enough. It words its own offset."""
    while (size := of(text)) > MAX_ANSWER_BYTES and max_tokens > 1:
        max_tokens = max(1, int(min(max_tokens, tokens.count(text)) * _MARGIN * MAX_ANSWER_BYTES / size))
        text = await again(max_tokens)
    return text


def cut(text: str) -> str:
    """For what no budget bounds, such as an error that quotes a page."""
    if of(text) <= MAX_BYTES:
        return text
    while (size := of(text + _CUT)) > MAX_BYTES:
        text = text[: len(text) * MAX_BYTES // size]
    return text + _CUT
