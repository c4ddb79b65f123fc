"""Proves that no input can make a sum spill from one block's integer lane into the next block's."""

from collections.abc import Sequence

from aget.html.main_content.model import Scorer

_TREE_LIMIT = 1 << 15


def check_lanes(scorer: Scorer) -> None:
    ranges = [_leaf_range(tree) for tree in scorer.trees]
    low, high = (scorer.bias + sum(ends) for ends in zip(*ranges, strict=True))
    if not -_TREE_LIMIT <= low <= high < _TREE_LIMIT:
        raise OverflowError(f"The trees' sum can reach {low} to {high}. Lower forest.UNITS_PER_LOGIT.")


def _leaf_range(tree: Sequence[int]) -> tuple[int, int]:
    values = [0]
    for source, gain in zip(tree[::4], tree[3::4], strict=True):
        values += (values[source], values[source] + gain)
    return min(values), max(values)
