"""The two things that the model is asked: which words are alike, and which passages are like a question."""

import json
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from aget.reading.search.semantic.preparation import GRAPH, TABLES, TOKENIZER

MAX_TOKENS = 130
MAX_RELATED_WORDS = 8
MIN_LIKENESS, MAX_LIKENESS = 0.3, 0.9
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
        # Multilingual models list pieces of words instead.
        self._ids: dict[str, int] = vocabulary if isinstance(vocabulary, dict) else {}
        self._words = {number: word for word, number in self._ids.items()}

    def reads(self, query: str) -> bool:
        """A model that was trained on English would spoil the order of text in another script."""
        letters = [letter for letter in query if letter.isalpha()]
        return not self._ids or sum(letter.isascii() for letter in letters) >= 0.7 * len(letters)

    def related(self, word: str) -> dict[str, float]:
        if (number := self._ids.get(word)) is None:
            return {}
        vectors, centre, lengths = (self._tables[name] for name in ("word", "centre", "length"))
        own = (vectors[number] - centre) / lengths[number]
        likeness = (vectors @ own - centre @ own) / lengths
        nearest = np.argpartition(-likeness, MAX_RELATED_WORDS)[:MAX_RELATED_WORDS]
        found = {self._words[other]: float(likeness[other]) for other in sorted(nearest)}
        return {
            other: min(each, MAX_LIKENESS)
            for other, each in found.items()
            if each > MIN_LIKENESS and other.isalpha() and len(other) > 2
        }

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
