"""Estimates how many tokens a model's tokenizer makes of a text, without its vocabulary."""

import re

_PIECE = re.compile(
    r" ?[A-Za-z]{1,8}|\d{1,3}| ?[!-/:-@\[-`{-~]{1,2}|\s{1,16}| ?[\x80-\u1fff]{1,3}|.", re.DOTALL
)


def count(text: str) -> int:
    return sum(1 for _ in _PIECE.finditer(text))


def reach(text: str, start: int, max_tokens: int) -> int:
    """The furthest `end` at which `text[start:end]` fits. It reads no further than that."""
    for used, piece in enumerate(_PIECE.finditer(text, start), 1):
        if used > max_tokens:
            return piece.start()
    return len(text)
