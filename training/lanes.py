"""Proves that no input can make a sum spill from one block's integer lane into the next block's."""

from collections.abc import Sequence

from aget.extraction.main_content.model import Scorer

_TREE_LIMIT = 1 << 15
_NETWORK_LIMIT = 1 << 31
_LARGEST_FEATURE = 255


def check_lanes(scorer: Scorer) -> None:
    ranges = [_leaf_range(tree) for tree in scorer.trees]
    low, high = (scorer.tree_bias + sum(ends) for ends in zip(*ranges, strict=True))
    if not -_TREE_LIMIT <= low <= high < _TREE_LIMIT:
        raise OverflowError(f"The trees' sum can reach {low} to {high}. Lower forest.UNITS_PER_LOGIT.")
    for bias, weights, _ in scorer.neurons:
        low = bias + _LARGEST_FEATURE * sum(weight for weight in weights if weight < 0)
        high = bias + _LARGEST_FEATURE * sum(weight for weight in weights if weight > 0)
        if not -_NETWORK_LIMIT <= low <= high < _NETWORK_LIMIT:
            raise OverflowError(f"A neuron can reach {low} to {high}. Lower network.UNITS_PER_ACTIVATION.")


def _leaf_range(tree: Sequence[int]) -> tuple[int, int]:
    values = [0]
    for source, gain in zip(tree[::4], tree[3::4], strict=True):
        values += (values[source], values[source] + gain)
    return min(values), max(values)
