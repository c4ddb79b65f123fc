"""Fits the lexicon, then the two scorers.

They learn from what the lexicon says of hosts that it has not seen, as they will at run time.
"""

import zlib
from collections.abc import Iterator

import numpy as np

from aget.html.main_content.columns import Columns
from aget.html.main_content.details import detail_columns
from aget.html.main_content.features import Features
from aget.html.main_content.lexicon import Lexicon
from aget.html.main_content.model import Model, Scorer
from training.boosting import ForestSize, fit_trees
from training.examples import Example
from training.word_weights import WordTables

_FOLDS = 5
_FIRST = ForestSize(num_iterations=26, num_leaves=20, learning_rate=0.3, feature_fraction=0.3)
_SECOND = ForestSize(num_iterations=130, num_leaves=45, learning_rate=0.09, feature_fraction=0.15)
# The lexicon is English. Some pages are shown without it, to stand for those in other languages.
_WORDLESS_EVERY = 8


class Fitting:
    def __init__(self, examples: list[Example]) -> None:
        self._examples = examples
        self._folds = [zlib.crc32(example.host.encode()) % _FOLDS for example in examples]
        self._labels = np.concatenate([example.labels for example in examples])
        self._weights = np.concatenate([example.weights() for example in examples])
        self._block_folds = np.repeat(self._folds, [len(example.labels) for example in examples])
        self._words = WordTables(examples)
        self._lexicons: dict[frozenset[int], Lexicon] = {}

    def model(self, without: tuple[int, ...] = ()) -> Model:
        """Fitted on all folds but these."""
        lexicons = [self._lexicon_without(*without, fold) for fold in range(_FOLDS)]
        pages = [
            Features(
                example.page,
                example.claims,
                lexicons[fold] if index % _WORDLESS_EVERY else lexicons[fold]._replace(text={}),
            )
            for index, (example, fold) in enumerate(zip(self._examples, self._folds, strict=True))
        ]
        truth = self._labels, self._weights_without(*without)
        first = Scorer(
            list(pages[0].named), *fit_trees(_table([page.named for page in pages]), *truth, _FIRST)
        )
        detailed = [
            page.named | detail_columns(page, example.claims, first.chances(page.named))
            for page, example in zip(pages, self._examples, strict=True)
        ]
        table = _table(detailed)
        second = Scorer(list(detailed[0]), *fit_trees(table, *truth, _SECOND))
        return Model(self._lexicon_without(*without), first, lambda: second)

    def held_out(self) -> Iterator[tuple[Example, Model]]:
        """Each page, with a model of which no part has seen its host."""
        models = [self.model(without=(fold,)) for fold in range(_FOLDS)]
        return zip(self._examples, map(models.__getitem__, self._folds), strict=True)

    def _lexicon_without(self, *folds: int) -> Lexicon:
        if (key := frozenset(folds)) not in self._lexicons:
            self._lexicons[key] = self._words.fit(self._labels, self._weights_without(*folds))
        return self._lexicons[key]

    def _weights_without(self, *folds: int) -> np.ndarray:
        return self._weights * ~np.isin(self._block_folds, folds)


def _table(pages: list[Columns]) -> np.ndarray:
    """A row for each block."""
    return np.vstack(
        [np.frombuffer(b"".join(page.values()), np.uint8).reshape(len(page), -1).T for page in pages]
    )
