"""Fits the weights of aget/extraction/tokens.py to the o200k tokenizer. It needs tiktoken, NumPy and SciPy.

Usage: python -m training.tokens RANKS FOLDER
RANKS is js-tiktoken's dist/ranks/o200k_base.js. FOLDER holds one UTF-8 text file for each kind of text.
"""

import base64
import json
import sys
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
import tiktoken
from scipy.sparse import csr_matrix, diags, vstack
from scipy.sparse.linalg import lsqr

from aget.extraction import tokens

# Holds back the weights of rare letter groups, so that unseen words are not taken for cheap ones.
DAMPING = 2.5
# Common pieces count for more, but not so much that they drown the rest.
FREQUENCY_POWER = 0.8


def tokenizer(ranks: Path) -> Any:
    source = ranks.read_text()
    table = json.loads(source[source.index("{") : source.rindex("}") + 1])
    merges = {}
    for line in table["bpe_ranks"].splitlines():
        _, first, *words = line.split(" ")
        merges |= {base64.b64decode(word): int(first) + n for n, word in enumerate(words)}
    return tiktoken.Encoding("o200k", pat_str=table["pat_str"], mergeable_ranks=merges, special_tokens={})


def main(ranks: Path, folder: Path) -> None:
    seen: Counter[str] = Counter()
    for path in sorted(folder.iterdir()):
        seen.update(tokens.PIECE.findall(path.read_text()))
    encode = tokenizer(ranks).encode_ordinary
    rows = [tokens.features(piece) for piece in seen]
    starts = np.cumsum([0, *map(len, rows)])
    columns = np.fromiter((slot for row in rows for slot in row), np.int32)
    matrix = csr_matrix((np.ones(len(columns)), columns, starts), (len(rows), tokens.SLOTS))
    excess = np.array([len(encode(piece)) - tokens.prior(piece) / tokens.UNIT for piece in seen])
    importance = np.array(list(seen.values())) ** (FREQUENCY_POWER / 2)
    weighted = diags(importance) @ matrix
    # Columns of like size make the solver converge in few steps.
    scale = 1 / np.sqrt(np.asarray(weighted.power(2).sum(axis=0)).ravel() + DAMPING**2)
    system = vstack([weighted @ diags(scale), diags(DAMPING * scale)]).tocsr()
    fitted = lsqr(system, np.r_[excess * importance, np.zeros(tokens.SLOTS)], iter_lim=80)[0] * scale
    Path(tokens.__file__).with_name(tokens.WEIGHTS).write_bytes(
        np.clip(np.round(fitted * tokens.UNIT), -127, 127).astype(np.int8).tobytes()
    )


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
