"""Fits the lexicon and both stages.

Each learns from what the one before it says of hosts that it has not seen, as it will at run time.
"""

import zlib
from collections.abc import Iterator

import numpy as np

from aget.extraction.selector.features import Features
from aget.extraction.selector.lexicon import Lexicon
from aget.extraction.selector.model import Model, Stage
from training.boosting import fit_stage
from training.examples import Example
from training.word_weights import WordTables

_FOLDS = 5
_FIRST_TREES = 50
_SECOND_TREES = 80
# The lexicon is English. Some pages are shown without it, to stand for those in other languages.
_WORDLESS_EVERY = 8


class Fitting:
    def __init__(self, examples: list[Example]) -> None:
        self._folds = [zlib.crc32(example.host.encode()) % _FOLDS for example in examples]
        self._labels = np.concatenate([example.labels for example in examples])
        self._weights = np.concatenate([example.weights() for example in examples])
        self._block_folds = np.repeat(self._folds, [len(example.labels) for example in examples])
        self._words = WordTables(examples)
        lexicons = [self._words.fit(self._labels, weights) for weights in self._fold_weights()]
        features, shown = [], []
        for index, (example, fold) in enumerate(zip(examples, self._folds, strict=True)):
            features.append(Features(example.page, example.title, lexicons[fold]))
            wordless = Lexicon({}, lexicons[fold].names)
            shown.append(
                features[-1] if index % _WORDLESS_EVERY else Features(example.page, example.title, wordless)
            )
        self.features = features
        self._first_table = _table([each.columns for each in shown])
        self._firsts = self._fit_folds(self._first_table, _FIRST_TREES)
        self._second_table = _table(self._second_columns(shown))

    def model(self) -> Model:
        return Model(
            self._words.fit(self._labels, self._weights),
            fit_stage(self._first_table, self._labels, self._weights, _FIRST_TREES),
            fit_stage(self._second_table, self._labels, self._weights, _SECOND_TREES),
        )

    def held_out_chances(self) -> list[list[float]]:
        """Each page's chances, from the fold that leaves its host out."""
        seconds = self._fit_folds(self._second_table, _SECOND_TREES)
        pages = zip(self._second_columns(self.features), self._folds, strict=True)
        return [seconds[fold].chances(columns) for columns, fold in pages]

    def _second_columns(self, features: list[Features]) -> list[list[bytes]]:
        pages = zip(features, self._folds, strict=True)
        return [each.after(self._firsts[fold].chances(each.columns)) for each, fold in pages]

    def _fold_weights(self) -> Iterator[np.ndarray]:
        return (self._weights * (self._block_folds != fold) for fold in range(_FOLDS))

    def _fit_folds(self, table: np.ndarray, tree_count: int) -> list[Stage]:
        return [fit_stage(table, self._labels, weights, tree_count) for weights in self._fold_weights()]


def _table(pages: list[list[bytes]]) -> np.ndarray:
    return np.vstack([np.frombuffer(b"".join(page), np.uint8).reshape(len(page), -1).T for page in pages])
