"""Estimates how many tokens the o200k tokenizer makes of a text, without its vocabulary.

The text is split into words, numbers and runs of marks, as the tokenizer splits it. Each piece costs the
sum of weights for its length, its script and its groups of letters. training/tokens.py fits the weights.
"""

import re
from array import array
from collections.abc import Callable
from functools import cache, lru_cache
from operator import itemgetter
from zlib import crc32

WEIGHTS = "tokens.bin"
SLOTS = 1 << 16
# Weights are whole numbers, of this many to a token.
UNIT = 32
# A cut may fall inside a longer piece, such as a clause of Chinese.
MAX_WORD_CHARS = 16
# `per_byte` reads this much of a long text, spread evenly over it.
SAMPLES, SAMPLE_CHARS = 8, 80

_WIDE_MARKS = r"\x80-\xbf\u2000-\u2bff\u3000-\u3004\u3008-\u303f\uff00-\uff65\U0001f000-\U0001faff"
_MARK = rf"[!-/:-@\[-`{{-~{_WIDE_MARKS}]"
_LOWER = rf"[^\x00-`{{-\x7f{_WIDE_MARKS}]"
PIECE = re.compile(
    rf"(?:[ \t]|{_MARK})?(?:[A-Z]{{0,32}}+{_LOWER}{{1,32}}(?:'(?:[stmd]|re|ve|ll))?|[A-Z]{{1,32}})"
    rf"|[0-9]{{1,3}}| ?{_MARK}{{1,64}}[\r\n/]{{0,4}}|\s{{0,64}}[\r\n]|\s{{1,64}}(?!\S)|\s{{1,64}}|."
)
_LENGTHS = 80
_BLOCKS = 4096
_HASHED = SLOTS - _LENGTHS - _BLOCKS


def count(text: str) -> int:
    return -(-sum(map(_cost, map(itemgetter(0), PIECE.finditer(text)))) // UNIT)


def per_byte(text: str) -> float:
    """Tokens for each byte of UTF-8. It reads only a sample, since every page of a crawl needs it."""
    if len(text) > SAMPLES * SAMPLE_CHARS:
        starts = range(0, len(text), len(text) // SAMPLES)[:SAMPLES]
        text = "".join(text[start : start + SAMPLE_CHARS] for start in starts)
    return count(text) / max(1, len(text.encode(errors="replace")))


def reach(text: str, start: int, max_tokens: int) -> int:
    """The furthest `end` at which `text[start:end]` fits. It reads no further than that."""
    left = max_tokens * UNIT
    for match in PIECE.finditer(text, start):
        piece = match[0]
        if (cost := _cost(piece)) > left:
            sizes = range(len(piece) - 1, 0, -1) if len(piece) > MAX_WORD_CHARS else ()
            return match.start() + next((size for size in sizes if _cost(piece[:size]) <= left), 0)
        left -= cost
    return len(text)


def prior(piece: str) -> int:
    """What the weights correct. A script that they never saw costs about a token for each byte."""
    return UNIT * max(
        1, len(piece.encode(errors="replace")) - piece.isascii() * len(piece) - piece.count(" ")
    )


def features(piece: str) -> list[int]:
    """The places of the piece's weights."""
    edged = f"\0{piece}\0".encode(errors="replace").decode()
    groups = _grouper(len(edged))(edged)
    if not piece.isascii():
        groups += tuple(edged[1:-1])
    return [
        _HASHED + _BLOCKS + min(len(piece), _LENGTHS - 1),
        *map(_block_place, piece),
        *[checksum % _HASHED for checksum in map(crc32, map(str.encode, groups))],
    ]


@cache
def _grouper(length: int) -> Callable[[str], tuple[str, ...]]:
    """Cuts a text of that length into all its groups of two to four characters."""
    return itemgetter(*(slice(at, at + size) for size in (2, 3, 4) for at in range(length - size + 1)))


@lru_cache(maxsize=_BLOCKS)
def _block_place(char: str) -> int:
    return _HASHED + _block(ord(char))


def _block(code: int) -> int:
    """Characters that cost alike: each ASCII one alone, Han, Hangul, or neighbours in Unicode."""
    if code < 0x80:
        return code
    if 0x4E00 <= code < 0xA000 or 0xAC00 <= code < 0xD7B0:
        return 0x80 + (code >= 0xAC00)
    return min(0x80 + code // 64, _BLOCKS - 1)


@lru_cache(maxsize=1 << 15)
def _cost(piece: str) -> int:
    if piece.isascii() and piece.isdigit():  # The vocabulary has every group of up to three digits.
        return UNIT
    return max(UNIT * 3 // 4, prior(piece) + sum(itemgetter(*features(piece))(_weights())))


@cache
def _weights() -> "array[int]":
    from importlib.resources import files  # A Scrapyd egg is a ZIP file.

    return array("b", files(__package__).joinpath(WEIGHTS).read_bytes())
