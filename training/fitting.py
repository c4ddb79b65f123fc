"""Fits the lexicon, then the trees of each role.

They learn from what the lexicon says of hosts that it has not seen, as they will at run time.
"""

import zlib
from collections.abc import Iterator

import numpy as np

from aget.html.main_content.columns import Columns
from aget.html.main_content.features import Features
from aget.html.main_content.lexicon import Lexicon
from aget.html.main_content.model import COMMENT, CONTENT, Model, Scorer
from training.boosting import ForestSize, fit_trees
from training.examples import Example
from training.roles import comment_labels
from training.variants import variants
from training.word_weights import WordTables

_FOLDS = 5
_SIZES = {
    CONTENT: ForestSize(num_iterations=80, num_leaves=28, learning_rate=0.14, feature_fraction=0.2),
    COMMENT: ForestSize(num_iterations=15, num_leaves=10, learning_rate=0.4, feature_fraction=0.5),
}
# The lexicon is English. Some pages are shown without it, to stand for those in other languages.
_WORDLESS_EVERY = 8


class Fitting:
    def __init__(self, examples: list[Example]) -> None:
        self._examples = [*examples, *variants(examples)]
        self._real = len(examples)
        self._labels = {
            CONTENT: np.concatenate([example.labels for example in self._examples]),
            COMMENT: np.concatenate(list(map(comment_labels, self._examples))),
        }
        self._labels[CONTENT] *= 1 - self._labels[COMMENT]
        self._weights = np.concatenate([example.weights() for example in self._examples])
        self._folds = np.repeat(
            list(map(_fold, self._examples)), [len(example.labels) for example in self._examples]
        )
        words, count = WordTables(examples), sum(len(example.labels) for example in examples)
        # The last lexicon leaves no fold out.
        self._lexicons = [
            words.fit(self._labels[CONTENT][:count], self._weights_without(fold)[:count])
            for fold in range(_FOLDS + 1)
        ]
        self._pages = [self._columns(number, example) for number, example in enumerate(self._examples)]
        self._table = _table(self._pages)

    def model(self, without: int = _FOLDS) -> Model:
        """Fitted on all folds but this one."""
        names, weights = list(self._pages[0]), self._weights_without(without)
        roles = {
            role: _scorer(names, *fit_trees(self._table, labels, weights, _SIZES[role]))
            for role, labels in self._labels.items()
        }
        return Model(self._lexicons[without], roles)

    def held_out(self) -> Iterator[tuple[Example, Model]]:
        """Each page, with a lexicon and trees that were not fitted on its host."""
        models = [self.model(without=fold) for fold in range(_FOLDS)]
        return ((example, models[_fold(example)]) for example in self._examples[: self._real])

    def _columns(self, number: int, example: Example) -> Columns:
        lexicon = self._lexicons[_fold(example)]
        if number % _WORDLESS_EVERY == 0:
            lexicon = Lexicon({}, lexicon.names)
        return Features(example.page, example.claims, lexicon).named

    def _weights_without(self, fold: int) -> np.ndarray:
        return self._weights * (self._folds != fold)


def _fold(example: Example) -> int:
    return zlib.crc32(example.host.encode()) % _FOLDS


def _scorer(names: list[str], bias: int, trees: list[list[int]]) -> Scorer:
    """It asks only for the features that its trees use."""
    used = sorted({feature for tree in trees for feature in tree[1::4]})
    for tree in trees:
        tree[1::4] = map(used.index, tree[1::4])
    return Scorer([names[feature] for feature in used], bias, trees)


def _table(pages: list[Columns]) -> np.ndarray:
    """A row for each block."""
    return np.vstack(
        [np.frombuffer(b"".join(page.values()), np.uint8).reshape(len(page), -1).T for page in pages]
    )
