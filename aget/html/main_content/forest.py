"""Evaluates boosted trees for all blocks at once, without numpy, whose import costs more than a page.

One big integer holds a feature of every block, in lanes of 16 bits. Adding 255 - t to each lane carries
into bit 8 exactly where the feature exceeds t, so a split is a few integer operations for the whole page.
"""

import struct
from collections.abc import Sequence
from itertools import accumulate, repeat
from typing import TypeAlias

from aget.html.main_content.columns import in_lanes

UNITS_PER_LOGIT = 256
_ZERO = 1 << 15

Tree: TypeAlias = Sequence[int]
"""Four numbers a split, parents first: source, feature, threshold, gain.

Source 0 is the root; split n (from 1) makes sources 2n - 1 (at most the threshold) and 2n (above it).
The gain is added to the blocks above the threshold.
"""


def log_odds(trees: Sequence[Tree], bias: int, columns: Sequence[bytes]) -> list[float]:
    count = len(columns[0])
    ones, *features = in_lanes([b"\x01" * count, *columns])
    complements = list(accumulate(repeat(ones, 255), initial=0))[::-1]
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
    totals = struct.unpack(f"<{count}H", (total >> 8).to_bytes(2 * count, "little"))
    return [(total - _ZERO) / UNITS_PER_LOGIT for total in totals]
