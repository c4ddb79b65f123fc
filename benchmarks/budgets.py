"""How many o200k tokens a reply holds, as a share of its `--max-tokens`.

Usage: budgets.py RANKS FOLDER, as for training/tokens.py, but with texts that the weights were not fitted on.
"""

import statistics
import sys
from collections.abc import Iterator
from pathlib import Path

from aget.reading.pagination import paginate

sys.path.insert(0, str(Path(__file__).parent.parent))
from training.tokens import tokenizer

BUDGETS = (300, 800, 4000)
MAX_REPLIES = 12
TOLERANCE = 0.15


def replies(text: str, budget: int) -> Iterator[str]:
    """Those that the budget cut, reading on from the start."""
    offset: int | None = 0
    for _ in range(MAX_REPLIES):
        reply, offset = paginate(text, offset or 0, budget)
        if offset is None:
            return
        yield reply


def main(ranks: Path, folder: Path) -> None:
    encode = tokenizer(ranks).encode_ordinary
    every = []
    for path in sorted(folder.iterdir()):
        text = path.read_text()
        shares = [len(encode(reply)) / budget for budget in BUDGETS for reply in replies(text, budget)]
        if shares:
            print(
                f"{path.stem:24} median {statistics.median(shares):.2f}, {min(shares):.2f} to {max(shares):.2f}"
            )
        every += shares
    under, over = sum(s < 1 - TOLERANCE for s in every), sum(s > 1 + TOLERANCE for s in every)
    print(f"{len(every)} replies, median {statistics.median(every):.2f}: {under} too short, {over} too long")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
