"""Labels blocks by aligning the page's words with the true text."""

import re
from collections import defaultdict

from aget.html.main_content.blocks import PageBoxes

# Chinese and Japanese have no spaces, so each of their characters counts as a word.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(f"[{_UNSPACED}]|[^\\W{_UNSPACED}]+")
_SEED = 3
_MAX_CANDIDATES = 50
_MAX_COMPARED = 200
_NEARBY = 12
_MIN_COPY_CHARS = 60
_MIN_PARAGRAPH_SIZE = 120
_MIN_MISSING_PARAGRAPHS = 4


def words_of(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def covered_shares(texts: list[str], truth: str) -> list[float]:
    """The share of each block's words that the true text uses.

    Each true word is spent once, on the longest run that matches. So a heading counts where its section
    follows it, and not in the table of contents.
    """
    blocks = [words_of(text) for text in texts]
    page = [word for block in blocks for word in block]
    wanted = words_of(truth)
    starts = defaultdict(list)
    for position in range(len(page) - _SEED + 1):
        starts[tuple(page[position : position + _SEED])].append(position)
    used = [False] * len(page)

    def run(position: int, at: int) -> int:
        limit = min(len(page) - position, len(wanted) - at, _MAX_COMPARED)
        length = 0
        while (
            length < limit and not used[position + length] and page[position + length] == wanted[at + length]
        ):
            length += 1
        return length

    at = cursor = 0
    while at < len(wanted):
        seeds = [start for start in starts.get(tuple(wanted[at : at + _SEED]), ()) if not used[start]]
        seeds.sort(key=lambda start: (start < cursor, abs(start - cursor)))
        nearby = range(cursor, min(cursor + _NEARBY, len(page)))
        position = max([*nearby, *seeds[:_MAX_CANDIDATES]], key=lambda start: run(start, at), default=0)
        if length := run(position, at):
            used[position : position + length] = [True] * length
            cursor = position + length
        at += length or 1

    shares, start = [], 0
    for block in blocks:
        # A block without words goes the way of the word before it.
        marks = used[start : start + len(block)] or used[start - 1 : start] or [False]
        shares.append(sum(marks) / len(marks))
        start += len(block)
    return _to_first_copies(texts, shares)


def mend_truncation(page: PageBoxes, labels: list[float]) -> list[float]:
    """Some true texts stop early, or skip paragraphs. A paragraph is content if its like beside it are."""
    siblings = defaultdict(list)
    for at, block in enumerate(page.blocks):
        if block.tag == "p" and block.size - block.link_size >= _MIN_PARAGRAPH_SIZE:
            siblings[block.parent, block.classes].append(at)
    mended = list(labels)
    for places in siblings.values():
        missing = [at for at in places if labels[at] < 0.5]
        # One or two may rightly be left out, such as a plea to subscribe.
        if len(missing) >= _MIN_MISSING_PARAGRAPHS and len(places) - len(missing) >= 2:
            mended[places[0] : places[-1] + 1] = [
                1.0 if at in missing or page.blocks[at].tag in ("h2", "h3", "pre") else labels[at]
                for at in range(places[0], places[-1] + 1)
            ]
    return mended


def _to_first_copies(texts: list[str], shares: list[float]) -> list[float]:
    """A text that the page has once for each screen size counts where it comes first."""
    copies = defaultdict(list)
    for text, share in zip(texts, shares, strict=True):
        if len(text) >= _MIN_COPY_CHARS:
            copies[text].append(share)
    best_first = {text: iter(sorted(values, reverse=True)) for text, values in copies.items()}
    return [
        next(best_first[text]) if text in copies else share for text, share in zip(texts, shares, strict=True)
    ]
