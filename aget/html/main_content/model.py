"""The trained model, and its files."""

import json
from collections.abc import Callable
from functools import cache
from importlib.resources import files
from math import tanh
from operator import mul
from typing import Any, NamedTuple

from aget.html.main_content import forest
from aget.html.main_content.claims import Claims
from aget.html.main_content.columns import Columns
from aget.html.main_content.features import Features
from aget.html.main_content.lexicon import Lexicon

FIRST_FILE, SECOND_FILE = "model.json", "model.second.json"
# The first look is enough when it expects to err on less than this share of the content.
MAX_DOUBT = 0.1
# Keeps the integers within the processor's cache.
_BLOCKS_AT_ONCE = 2048


class Scorer(NamedTuple):
    """Boosted trees, and the names of the features that they number."""

    features: list[str]
    bias: int
    trees: list[list[int]]

    def chances(self, named: Columns) -> list[float]:
        """For each block, the probability that it is content."""
        columns = [named[name] for name in self.features]
        log_odds: list[float] = []
        for start in range(0, len(columns[0]), _BLOCKS_AT_ONCE):
            part = [column[start : start + _BLOCKS_AT_ONCE] for column in columns]
            log_odds += forest.log_odds(self.trees, self.bias, part)
        # The logistic function, in a form that cannot overflow.
        return [(1 + tanh(value / 2)) / 2 for value in log_odds]


class Model(NamedTuple):
    """A quick first look, and for a page that it leaves in doubt, a slower one at more features."""

    lexicon: Lexicon
    first: Scorer
    second: Callable[[], Scorer]

    def chances(self, features: Features, claims: Claims) -> list[float]:
        chances = self.first.chances(features.named)
        doubt = sum(
            min(chance, 1 - chance) * size for chance, size in zip(chances, features.sizes, strict=True)
        )
        if doubt < MAX_DOUBT * sum(map(mul, chances, features.sizes)) and not claims.is_article:
            return chances
        from aget.html.main_content.details import detail_columns

        return self.second().chances(features.named | detail_columns(features, claims, chances))


@cache
def shipped_model() -> Model:
    data = _read(FIRST_FILE)
    lexicon = Lexicon({word.encode(): weight for word, weight in data["text"].items()}, data["names"])
    return Model(lexicon, _scorer(data), cache(lambda: _scorer(_read(SECOND_FILE))))


def _read(name: str) -> Any:
    return json.loads(files(__package__).joinpath(name).read_bytes())


def _scorer(data: Any) -> Scorer:
    return Scorer(*(data[name] for name in Scorer._fields))
