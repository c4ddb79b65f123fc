"""The trained model, and its file format."""

import json
from functools import cache
from importlib.resources import files
from math import tanh
from typing import NamedTuple

from aget.extraction.main_content import forest, network
from aget.extraction.main_content.lexicon import Lexicon

FILE_NAME = "model.json"
# Keeps the integers within the processor's cache.
_BLOCKS_AT_ONCE = 2048


class Scorer(NamedTuple):
    """Trees and a network err in different places, so the mean of their log-odds beats either."""

    tree_bias: int
    trees: list[list[int]]
    network_bias: float
    neurons: list[network.Neuron]

    def chances(self, columns: list[bytes]) -> list[float]:
        """For each block, the probability that it is content. A column holds a feature, a byte a block."""
        chances: list[float] = []
        for start in range(0, len(columns[0]), _BLOCKS_AT_ONCE):
            part = [column[start : start + _BLOCKS_AT_ONCE] for column in columns]
            by_trees = forest.log_odds(self.trees, self.tree_bias, part)
            by_network = network.log_odds(self.neurons, part)
            # The logistic function of the mean, in a form that cannot overflow.
            chances += [
                (1 + tanh((first + second + self.network_bias) / 4)) / 2
                for first, second in zip(by_trees, by_network, strict=True)
            ]
        return chances


class Model(NamedTuple):
    lexicon: Lexicon
    scorer: Scorer


@cache
def shipped_model() -> Model:
    data = json.loads(files(__package__).joinpath(FILE_NAME).read_bytes())
    lexicon = Lexicon({word.encode(): weight for word, weight in data["text"].items()}, data["names"])
    neurons = [network.Neuron(*neuron) for neuron in data["neurons"]]
    return Model(lexicon, Scorer(data["tree_bias"], data["trees"], data["network_bias"], neurons))
