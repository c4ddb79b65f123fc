"""The trained model, and its file format."""

import json
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

from aget.extraction.selector import forest
from aget.extraction.selector.features import Features
from aget.extraction.selector.lexicon import Lexicon

FILE_NAME = "model.json"


@dataclass(frozen=True)
class Stage:
    bias: int
    trees: list[list[int]]

    def chances(self, columns: list[bytes]) -> list[float]:
        return forest.probabilities(self.trees, self.bias, columns)


@dataclass(frozen=True)
class Model:
    lexicon: Lexicon
    first: Stage
    second: Stage

    def chances(self, features: Features) -> list[float]:
        """For each block, the probability that it is content."""
        return self.second.chances(features.after(self.first.chances(features.columns)))


@cache
def shipped_model() -> Model:
    data = json.loads(files(__package__).joinpath(FILE_NAME).read_bytes())
    lexicon = Lexicon({word.encode(): weight for word, weight in data["text"].items()}, data["names"])
    return Model(lexicon, Stage(**data["first"]), Stage(**data["second"]))
