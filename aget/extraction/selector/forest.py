"""Evaluates boosted trees for all blocks at once, without numpy, whose import costs more than a page.

One big integer holds a feature of every block, in lanes of 16 bits. Adding 255 - t to each lane carries
into bit 8 exactly where the feature exceeds t, so a split is a few integer operations for the whole page.
"""

import struct
from collections.abc import Sequence
from math import exp
from typing import TypeAlias

UNITS_PER_LOGIT = 512
_ZERO = 1 << 15
# Keeps the integers within the processor's cache.
_BLOCKS_AT_ONCE = 4096

Tree: TypeAlias = Sequence[int]
"""Four numbers a split, parents first: source, feature, threshold, gain.

Source 0 is the root; split n (from 1) makes sources 2n - 1 (at most the threshold) and 2n (above it).
The gain is added to the blocks above the threshold.
"""


def probabilities(trees: Sequence[Tree], bias: int, columns: Sequence[bytes]) -> list[float]:
    """A column holds one feature, a byte a block."""
    totals: list[int] = []
    for start in range(0, len(columns[0]), _BLOCKS_AT_ONCE):
        totals += _totals(trees, bias, [column[start : start + _BLOCKS_AT_ONCE] for column in columns])
    return [1 / (1 + exp((_ZERO - total) / UNITS_PER_LOGIT)) for total in totals]


def _totals(trees: Sequence[Tree], bias: int, columns: list[bytes]) -> tuple[int, ...]:
    count = len(columns[0])
    ones = _lanes(b"\x01" * count)
    features = [_lanes(column) for column in columns]
    complements = [ones * (255 - threshold) for threshold in range(256)]
    everyone = ones << 8
    total = everyone * (_ZERO + bias)
    for tree in trees:
        sources = [everyone]
        numbers = iter(tree)
        for source, feature, threshold, gain in zip(numbers, numbers, numbers, numbers, strict=True):
            reached = sources[source]
            if reached and (above := reached & (features[feature] + complements[threshold])):
                total += above * gain
                sources += (reached ^ above, above)
            else:
                sources += (reached, 0)
    return struct.unpack(f"<{count}H", (total >> 8).to_bytes(2 * count, "little"))


def _lanes(column: bytes) -> int:
    return int.from_bytes(column.decode("latin-1").encode("utf-16-le"), "little")
