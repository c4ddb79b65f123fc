"""Evaluates a network with one hidden layer for all blocks at once, in big integers as `forest` does."""

import struct
from collections.abc import Sequence
from operator import mul
from typing import NamedTuple

from aget.extraction.main_content.columns import in_lanes

UNITS_PER_ACTIVATION = 1 << 16
# The middle of a 32-bit lane, so that a negative sum borrows nothing from the next block's lane.
_ZERO = 1 << 31


class Neuron(NamedTuple):
    bias: int
    weights: list[int]
    gain: float
    """What one unit of activation adds to the log-odds."""


def log_odds(neurons: Sequence[Neuron], columns: Sequence[bytes]) -> list[float]:
    count = len(columns[0])
    ones, *features = in_lanes([b"\x01" * count, *columns], lane_bytes=4)
    activations = []
    for bias, weights, _ in neurons:
        sums = sum(map(mul, features, weights), ones * (_ZERO + bias))
        positive = sums & ((sums >> 31 & ones) * (_ZERO - 1))
        activations.append(struct.unpack(f"<{count}I", positive.to_bytes(4 * count, "little")))
    gains = [neuron.gain for neuron in neurons]
    return [sum(map(mul, gains, block)) for block in zip(*activations, strict=True)]
