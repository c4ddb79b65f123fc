"""Fits the lexicon: one logistic regression on the words of the text, one on those of the markup."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from math import sqrt

import numpy as np
from scipy import optimize, sparse, special

from aget.html.main_content.lexicon import Lexicon, name_words, text_words, wraps_page
from training.examples import Example

# A word must be common to many sites, so that the model learns no single one.
_MIN_TEXT_HOSTS = 25
_MIN_NAME_HOSTS = 5
_TEXT_PENALTY = 0.15
_NAME_PENALTY = 1.0
_ITERATIONS = 40
_SMALLEST_WEIGHT = 0.02


class WordTables:
    """The words of every block, from which a lexicon can be fitted on any subset."""

    def __init__(self, examples: list[Example]) -> None:
        self._text_words = _common(examples, _text_rows, _MIN_TEXT_HOSTS)
        self._name_words = _common(examples, _name_rows, _MIN_NAME_HOSTS)
        self._text = sparse.vstack([_matrix(_text_rows(each), self._text_words) for each in examples], "csr")
        self._names = sparse.vstack(
            [_enclosing(each) @ _matrix(_name_rows(each), self._name_words) for each in examples], "csr"
        )

    def fit(self, labels: np.ndarray, weights: np.ndarray) -> Lexicon:
        """Blocks of weight zero are left out."""
        return Lexicon(
            _regress(self._text, self._text_words, labels, weights, _TEXT_PENALTY),
            _regress(self._names, self._name_words, labels, weights, _NAME_PENALTY),
        )


def _scaled(words: list | set) -> list[tuple]:
    return [(word, 1 / sqrt(len(words))) for word in words]


def _text_rows(example: Example) -> list[list[tuple]]:
    return [_scaled(text_words(block.text)) for block in example.page.blocks]


def _name_rows(example: Example) -> list[list[tuple]]:
    """A row for each box, then a row for the inline elements of each block."""
    page = example.page
    outer = [
        []
        if box.first == box.last or wraps_page(box, page)
        else [(f"<{box.tag}>", 1.0), *_scaled(name_words(box.classes)), *_scaled(name_words(box.names))]
        for box in page.boxes
    ]
    return outer + [_scaled(name_words(block.inner_classes)) for block in page.blocks]


def _enclosing(example: Example) -> sparse.csr_matrix:
    """Which of the name rows apply to each block."""
    page = example.page
    spans = [range(box.first, box.last) for box in page.boxes] + [
        [index] for index in range(len(page.blocks))
    ]
    blocks = [block for span in spans for block in span]
    offsets = np.cumsum([0, *map(len, spans)])
    return sparse.csc_matrix((np.ones(len(blocks)), blocks, offsets), (len(page.blocks), len(spans))).tocsr()


def _common(examples: list[Example], rows_of, min_hosts: int) -> dict:
    by_host = defaultdict(set)
    for example in examples:
        by_host[example.host].update(word for row in rows_of(example) for word, _ in row)
    hosts = Counter(word for words in by_host.values() for word in words)
    common = sorted(word for word, count in hosts.items() if count >= min_hosts)
    return {word: index for index, word in enumerate(common)}


def _matrix(rows: Iterable[list[tuple]], vocabulary: dict) -> sparse.csr_matrix:
    values, columns, offsets = [], [], [0]
    for row in rows:
        for word, value in row:
            if word in vocabulary:
                values.append(value)
                columns.append(vocabulary[word])
        offsets.append(len(values))
    return sparse.csr_matrix((values, columns, offsets), (len(offsets) - 1, len(vocabulary)))


def _regress(matrix, vocabulary: dict, labels: np.ndarray, weights: np.ndarray, penalty: float) -> dict:
    rows = weights > 0
    matrix, labels, weights = matrix[rows], labels[rows], weights[rows]

    def loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        slopes = parameters[1:]
        logits = matrix @ slopes + parameters[0]
        errors = weights * (special.expit(logits) - labels)
        value = weights @ (np.logaddexp(0, logits) - labels * logits) + penalty * (slopes @ slopes) / 2
        return value, np.concatenate([[errors.sum()], matrix.T @ errors + penalty * slopes])

    start = np.zeros(len(vocabulary) + 1)
    best = optimize.minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": _ITERATIONS}).x
    fitted = zip(vocabulary, best[1:].tolist(), strict=True)
    return {word: round(weight, 2) for word, weight in fitted if abs(weight) >= _SMALLEST_WEIGHT}
