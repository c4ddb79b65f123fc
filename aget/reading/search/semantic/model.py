"""The two things that the model is asked: which words are alike, and which passages are like a question."""

import json
import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from aget.reading.search import terms
from aget.reading.search.semantic import language
from aget.reading.search.semantic.preparation import GRAPH, TABLES, TOKENIZER

MAX_TOKENS = 130
MAX_RELATED_WORDS = 8
MIN_LIKENESS, MAX_LIKENESS = 0.3, 0.9
# A word has near relatives in each of fifty languages, and is less like them than like a synonym.
MAX_TRANSLATIONS, MIN_TRANSLATION_LIKENESS, TRANSLATION_GAIN = 300, 0.2, 2
MAX_THREADS = 8


class RelevanceModel:
    def __init__(self, folder: Path) -> None:
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        # One passage to a core needs no padding, and is faster than batches.
        options.intra_op_num_threads, options.log_severity_level = 1, 3
        self._layers = onnxruntime.InferenceSession(folder / GRAPH, options, ["CPUExecutionProvider"])
        self._tables = load_file(folder / TABLES)
        described = (folder / TOKENIZER).read_text(encoding="utf-8")
        tokenizer = Tokenizer.from_str(described)
        tokenizer.padding = tokenizer.truncation = None
        self._tokenizer = tokenizer.compile()
        vocabulary = json.loads(described)["model"]["vocab"]
        # Multilingual models list pieces of words instead, each with a score.
        self._is_english = isinstance(vocabulary, dict)
        self._ids: dict[str, int] = vocabulary if self._is_english else {}
        self._words: list[str] = (
            sorted(vocabulary, key=vocabulary.get) if self._is_english else [piece for piece, _ in vocabulary]
        )

    def reads(self, query: str) -> bool:
        letters = [letter for letter in query if letter.isalpha()]
        return not self._is_english or sum(letter.isascii() for letter in letters) >= 0.7 * len(letters)

    def related(self, query: str) -> dict[str, dict[str, float]]:
        """For words of the query, those that are like them."""
        if not self._is_english:
            return self._translations(query)
        known = {word: self._ids[word] for word in terms.keywords(query) if word in self._ids}
        return {
            word: {
                other: min(each, MAX_LIKENESS) for other, each in found if other.isalpha() and len(other) > 2
            }
            for word, found in self._nearest(known, MAX_RELATED_WORDS, MIN_LIKENESS)
        }

    def _translations(self, query: str) -> dict[str, dict[str, float]]:
        """A multilingual model keeps a word near its translations, so the keyword index can find those."""
        numbers = list(self._tokenizer.encode(query).ids)[1:-1][: terms.MAX_QUERY_WORDS]
        known = {word: number for number in numbers if (word := _as_term(self._words[number]))}
        return {
            word: {
                other: min(TRANSLATION_GAIN * each, MAX_LIKENESS)
                for piece, each in sorted(found, key=lambda pair: pair[1])
                if (other := _as_term(piece))
            }
            for word, found in self._nearest(known, MAX_TRANSLATIONS, MIN_TRANSLATION_LIKENESS)
        }

    def _nearest(
        self, known: dict[str, int], count: int, least: float
    ) -> Iterator[tuple[str, list[tuple[str, float]]]]:
        vectors, centre, lengths = (self._tables[name] for name in ("word", "centre", "length"))
        numbers = list(known.values())
        own = (vectors[numbers] - centre) / lengths[numbers, None]
        for word, products, shift in zip(known, own @ vectors.T, own @ centre, strict=True):
            likeness = ((products - shift) / lengths)[: len(self._words)]
            nearest = sorted(np.argpartition(-likeness, count)[:count])
            yield (
                word,
                [(self._words[at], float(likeness[at])) for at in nearest if likeness[at] > least],
            )

    def judge(self, query: str, passages: list[str]) -> list[float]:
        """The cosine of each passage with the query."""
        texts = [list(self._tokenizer.encode(text).ids) for text in [query, *passages]]
        with ThreadPoolExecutor(min(os.cpu_count() or 1, MAX_THREADS)) as threads:
            question, *answers = threads.map(self._direction, texts)
        return [float(question @ answer) for answer in answers]

    def _direction(self, ids: list[int]) -> NDArray[np.float32]:
        ids = [*ids[:-1][: MAX_TOKENS - 1], ids[-1]]  # The last one marks the end.
        embedded = (
            self._tables["word"][ids] + self._tables["position"][: len(ids)] + self._tables["token_type"][0]
        )
        mean: NDArray[np.float32] = self._layers.run(None, {"embedded": embedded[None]})[0][0].mean(axis=0)
        return mean / np.float32(np.linalg.norm(mean))


def _as_term(piece: str) -> str:
    """Nothing for a piece that says too little: a filler, or one or two letters of an alphabet."""
    term = " ".join(terms.words(piece))
    is_telling = len(term) > 2 or (term and "\u3400" <= term[0] <= "\ud7af")
    return term if is_telling and not language.is_filler(term) else ""
