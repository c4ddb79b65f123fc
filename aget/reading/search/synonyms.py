"""The words that a manual may use for an everyday English word."""

import re
from functools import cache
from pathlib import Path

_ENDING = re.compile(r"(?:ies|ied|ing|ed|es|s|e|y)$")


def of(word: str) -> list[str]:
    return [other for other in _table().get(_stem(word), ()) if _stem(other) != _stem(word)]


@cache
def _table() -> dict[str, dict[str, None]]:
    table: dict[str, dict[str, None]] = {}
    for line in Path(__file__).with_name("synonyms.txt").read_text().splitlines()[1:]:
        everyday, _, formal = line.partition(":")
        for word in everyday.split():
            table.setdefault(_stem(word), {}).update(dict.fromkeys(formal.split()))
    return table


def _stem(word: str) -> str:
    """A rough stem, since it only has to tell the table's few hundred words apart."""
    stem = _ENDING.sub("", word)
    if len(stem) < 3:
        return word
    return stem[:-1] if stem[-1] == stem[-2] else stem
