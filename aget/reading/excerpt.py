"""`--query`: the best passages of a page, in page order, under their headings."""

import bisect
import functools
from typing import NamedTuple

from aget.extraction import tokens
from aget.reading import outline
from aget.reading.outline import Section
from aget.reading.pagination import GAP, paginate
from aget.reading.search.page_index import Hit
from aget.reading.search.passages import passages

# Without a budget, this many sections come whole.
DEFAULT_SECTIONS = 3
MIN_SHARE_OF_BEST_SCORE = 0.25
MAX_PASSAGES_TRIED = 200

Span = tuple[int, int]


class Place(NamedTuple):
    section: Section
    offset: int  # From the start of the page.


def excerpt(
    text: str, sections: list[Section], ranked: list[Hit], within: list[Span], max_tokens: int | None
) -> tuple[str, list[Section], Place | None]:
    """The excerpt, the sections that it draws on, and where to read on in the best one that it cuts."""
    hits = [hit for hit in ranked if any(a <= hit.start < b for a, b in within)]
    matching = [sections[number] for number in dict.fromkeys(hit.section for hit in hits)]
    best_start = {hit.section: hit.start for hit in reversed(hits)}
    hits = [hit for hit in hits if hit.score >= MIN_SHARE_OF_BEST_SCORE * hits[0].score][:MAX_PASSAGES_TRIED]
    good = [sections[number] for number in dict.fromkeys(hit.section for hit in hits)]
    page = _Excerpter(text, sections)
    shown: list[Span] = []
    if max_tokens is None:
        candidates = [page.whole(section) for section in good[:DEFAULT_SECTIONS]]
    else:
        # The best passages first; then, if room is left, the rest of their sections.
        candidates = [*map(page.around, hits), *map(page.whole, good)]
    for spans in candidates:
        if max_tokens is None or page.size(shown + spans) <= max_tokens:
            shown = _merged(text, shown + spans)
        elif not shown:
            above = page.write(spans[:-1])
            above = f"{above}\n\n" if above and tokens.count(above) < max_tokens // 2 else ""
            start, end = spans[-1]
            part, rest = paginate(text[:end], start, max_tokens - tokens.count(above))
            return above + part, good[:1], _onward(good[0], start, [(start, rest or end)])
    used = [
        s
        for s in matching
        if any(a < s.blocks[-1].end and b > s.blocks[len(s.blocks) > 1].start for a, b in shown)
    ]
    partial = (s for s in matching if not any(a <= s.start and s.blocks[-1].end <= b for a, b in shown))
    return (
        page.write(shown),
        sorted(used),
        next((_onward(s, best_start[s.number], shown) for s in partial), None),
    )


def _onward(section: Section, best: int, shown: list[Span]) -> Place:
    """Reading goes on at the passage, since the top of a long section can be many replies away."""
    offset = next((end for start, end in shown if start <= best < end), best)
    return Place(section, offset if offset < section.blocks[-1].end else section.start)


class _Excerpter:
    def __init__(self, text: str, sections: list[Section]) -> None:
        self._text, self._sections = text, sections
        self._blocks = [block for section in sections for block in section.blocks]
        self._starts = [block.start for block in self._blocks]
        self._definitions: dict[int, dict[int, Span]] = {}
        self._count = functools.cache(tokens.count)

    def whole(self, section: Section) -> list[Span]:
        return [*self._headings(section), (section.start, section.blocks[-1].end)]

    def around(self, hit: Hit) -> list[Span]:
        section = self._sections[hit.section]
        if hit.section not in self._definitions:
            parts = passages(self._text, section)
            self._definitions[hit.section] = {p.start: p.definition[:2] for p in parts if p.definition}
        definition = self._definitions[hit.section].get(hit.start)
        above = [*self._headings(section), *filter(None, [definition])]
        return [*(span for span in above if span[0] < hit.start), (hit.start, hit.end)]

    def write(self, spans: list[Span]) -> str:
        return "\n\n".join(self._parts(spans))

    def size(self, spans: list[Span]) -> int:
        return sum(self._count(f"{part}\n\n") for part in self._parts(spans))

    def _parts(self, spans: list[Span]) -> list[str]:
        parts: list[str] = []
        for start, end in _merged(self._text, spans):
            if parts and not self._block_at(start).level:
                parts.append(GAP)
            parts.append(self._piece(start, end))
        return parts

    def _piece(self, start: int, end: int) -> str:
        """A span as valid Markdown, even if it begins or ends inside a code block or table."""
        first, last = self._block_at(start), self._block_at(end - 1)
        piece = paginate(self._text[first.start : end], start - first.start, None)[0]
        return f"{piece}\n{last.fence}" if last.fence and end < last.end else piece

    def _block_at(self, offset: int) -> outline.Block:
        return self._blocks[bisect.bisect_right(self._starts, offset) - 1]

    def _headings(self, section: Section) -> list[Span]:
        chain = [*outline.ancestors(section, self._sections), section]
        return [(link.start, link.blocks[0].end) for link in chain if link.level]


def _merged(text: str, spans: list[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start - merged[-1][1] < 10 and not text[merged[-1][1] : start].strip():
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged
