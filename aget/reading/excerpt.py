"""`--query`: the best passages of a page, in page order, under their headings."""

import bisect
import functools
from itertools import chain, takewhile
from typing import NamedTuple

from aget.extraction import tokens
from aget.reading import matches, outline
from aget.reading.entries import Entries
from aget.reading.matches import Span
from aget.reading.outline import Section
from aget.reading.pagination import GAP, head_of, paginate
from aget.reading.search import terms
from aget.reading.search.page_index import Hit
from aget.reading.search.passages import passages

# Without a budget, this many sections come whole.
DEFAULT_SECTIONS = 3
# Beside them, the lines of this many exact matches.
DEFAULT_MATCHES = 20
MIN_SHARE_OF_BEST_SCORE = 0.25
MAX_PASSAGES_TRIED = 200
# How far from a match the ends of its line are looked for.
LINE_REACH = 5000


class Place(NamedTuple):
    section: Section
    offset: int  # From the start of the page.


class QueryExcerpt(NamedTuple):
    text: str
    sections: list[Section]
    # Where to read on in the best section that is cut.
    onward: Place | None
    unshown_matches: int


def excerpt(
    text: str,
    sections: list[Section],
    query: str,
    ranked: list[Hit],
    within: list[Span],
    max_tokens: int | None,
) -> QueryExcerpt:
    hits = [hit for hit in ranked if any(a <= hit.start < b for a, b in within)]
    exact = [span for span in matches.exact(text, query) if any(a <= span[0] < b for a, b in within)]
    page = _Excerpter(text, sections, max_tokens)
    good = [hit for hit in hits if hit.score >= MIN_SHARE_OF_BEST_SCORE * hits[0].score][:MAX_PASSAGES_TRIED]
    tried = _best_first(exact, hits[:MAX_PASSAGES_TRIED])[
        : MAX_PASSAGES_TRIED if max_tokens else DEFAULT_MATCHES
    ]
    best_start = {hit.section: hit.start for hit in reversed(hits)}
    for start, _ in tried:
        best_start.setdefault(page.section_at(start).number, start)
    matching = [sections[number] for number in dict.fromkeys([*(hit.section for hit in hits), *best_start])]
    wholes = [page.whole(sections[number]) for number in dict.fromkeys(hit.section for hit in good)]
    lines = [page.line_of(match) for match in tried]
    if max_tokens is None:
        page.add_each([*wholes[:DEFAULT_SECTIONS], *lines])
    elif good or tried:
        is_name = not terms.is_question(query)
        is_crowded = is_name and not page.add([span for line in lines for span in line])
        if is_crowded and not (good and _holds(good[0], tried[0])):
            page.add(lines[0])
        if good and not page.add(page.around(good[0])):
            focus = next((match for match in tried if _holds(good[0], match)), None)
            best_start[good[0].section] = page.add_part(good[0], focus, terms.keywords(query))
        if not page.shown or (is_name and tried and not (page.shows(tried[0]) or page.add(lines[0]))):
            first = tried[0] if tried and (is_name or not good or _holds(good[0], tried[0])) else None
            start = _with_marks(text, first[0]) if first else best_start[good[0].section]
            part, rest = page.fragment(start, max_tokens)
            section = page.section_at(start)
            unshown = sum(not (start <= a and b <= rest) for a, b in exact)
            return QueryExcerpt(part, [section], _onward(section, start, [(start, rest)]), unshown)
        best = [*map(page.around, good)]
        # If room is left after the passages and the matches, the rest of their sections.
        page.add_each([*lines, *best, *wholes] if is_name else [*best, *lines, *wholes])
    shown = page.shown
    used = [
        s
        for s in matching
        if any(a < s.blocks[-1].end and b > s.blocks[len(s.blocks) > 1].start for a, b in shown)
    ]
    missed = [match for match in exact if not page.shows(match)]
    partial = (s for s in matching if not page.shows((s.start, s.blocks[-1].end)))
    places = chain(
        (_onward(s, best_start[s.number], shown) for s in partial),
        (Place(page.section_at(start), start) for start, _ in missed),
    )
    return QueryExcerpt(page.write(shown), sorted(used), next(places, None), len(missed))


def _holds(hit: Hit, match: Span) -> bool:
    return hit.start <= match[0] < hit.end


def _with_marks(text: str, start: int) -> int:
    """The marks that open a word's code or emphasis go with it."""
    before = text[max(0, start - 4) : start]
    return start - len(before) + len(before.rstrip("`*["))


def _best_first(exact: list[Span], hits: list[Hit]) -> list[Span]:
    held = (exact[bisect.bisect_left(exact, (h.start,)) : bisect.bisect_left(exact, (h.end,))] for h in hits)
    return list(dict.fromkeys(chain(*held, exact)))


def _onward(section: Section, best: int, shown: list[Span]) -> Place:
    """Reading goes on at the passage, since the top of a long section can be many replies away."""
    offset = next((end for start, end in shown if start <= best < end), best)
    return Place(section, offset if offset < section.blocks[-1].end else section.start)


class _Excerpter:
    def __init__(self, text: str, sections: list[Section], max_tokens: int | None) -> None:
        self.shown: list[Span] = []
        self._text, self._sections, self._max_tokens = text, sections, max_tokens
        self._entries = functools.cache(lambda number: Entries(text, sections[number]))
        self._blocks = [block for section in sections for block in section.blocks]
        self._starts = [block.start for block in self._blocks]
        self._definitions: dict[int, dict[int, Span]] = {}
        self._count = functools.cache(tokens.count)

    def add(self, spans: list[Span]) -> bool:
        """All of them if they fit, and else none."""
        fits = self._max_tokens is None or self._size(self.shown + spans) <= self._max_tokens
        if fits:
            self.shown = _merged(self._text, self.shown + spans)
        return fits

    def add_each(self, candidates: list[list[Span]]) -> None:
        for spans in candidates:
            self.add(spans)

    def add_part(self, hit: Hit, match: Span | None, words: list[str]) -> int:
        """What fits of a passage, around its match or the line with most of the words. Gives that place."""
        pieces = list(matches.pieces(self._text, hit.start, hit.end))
        if match:
            first = next(n for n, (_, end) in enumerate(pieces) if end > match[0])
        else:
            lines = [outline.without_link_targets(self._text[a:b]).lower() for a, b in pieces]
            counts = [sum(word in line for word in words) for line in lines]
            first = counts.index(max(counts))
        last, focus = first, pieces[first][0]

        def add(first: int, last: int) -> bool:
            is_inside = first >= 0 and last < len(pieces)
            return is_inside and self.add(self.around(hit, (pieces[first][0], pieces[last][1])))

        grows = add(first, last)
        while grows:
            # What follows a name explains it, so it gets twice the room.
            after = next((more for more in (2, 1) if add(first, last + more)), 0)
            before = add(first - 1, last + after)
            first, last, grows = first - before, last + after, bool(before or after)
        return focus

    def shows(self, span: Span) -> bool:
        before = bisect.bisect_left(self.shown, (span[0] + 1,))
        return before > 0 and span[1] <= self.shown[before - 1][1]

    def fragment(self, start: int, max_tokens: int) -> tuple[str, int]:
        """For a budget that holds no whole line: the text from `start`, and where that ends."""
        section = self.section_at(start)
        above = self.write([span for span in self._headings(section) if span[1] <= start])
        above = f"{above}\n\n" if above and tokens.count(above) < max_tokens // 2 else ""
        end = section.blocks[-1].end
        if not self._block_at(start).level:
            end = self._block_at(start).end
        part, rest = paginate(self._text[:end], start, max_tokens - tokens.count(above))
        return above + part, rest or end

    def section_at(self, offset: int) -> Section:
        return self._sections[bisect.bisect_right(self._sections, offset, key=lambda each: each.start) - 1]

    def line_of(self, match: Span) -> list[Span]:
        text, section = self._text, self.section_at(match[0])
        start = max(0, match[0] - LINE_REACH)
        start = text.rfind("\n", start, match[0]) + 1 or start
        pieces = matches.pieces(text, start, match[1] + LINE_REACH)
        held = [(a, b) for a, b in takewhile(lambda piece: piece[0] < match[1], pieces) if b > match[0]]
        return [*self._headings(section), *self._entries(section.number).completed(held[0][0], held[-1][1])]

    def whole(self, section: Section) -> list[Span]:
        return [*self._headings(section), (section.start, section.blocks[-1].end)]

    def around(self, hit: Hit, part: Span | None = None) -> list[Span]:
        section = self._sections[hit.section]
        if hit.section not in self._definitions:
            parts = passages(self._text, section)
            self._definitions[hit.section] = {p.start: p.definition[:2] for p in parts if p.definition}
        definition = self._definitions[hit.section].get(hit.start)
        above = [*self._headings(section), *filter(None, [definition])]
        start, end = part or (hit.start, hit.end)
        return [
            *(span for span in above if span[0] < start),
            *self._entries(hit.section).completed(start, end),
        ]

    def write(self, spans: list[Span]) -> str:
        return "\n\n".join(self._parts(spans))

    def _size(self, spans: list[Span]) -> int:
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
        head = head_of(self._text, first)
        is_below_head = start >= first.start + len(head)
        piece = (head + self._text[start:end] if is_below_head else self._text[first.start : end]).rstrip()
        return f"{piece}\n{last.fence}" if last.fence and end < last.end else piece

    def _block_at(self, offset: int) -> outline.Block:
        return self._blocks[bisect.bisect_right(self._starts, offset) - 1]

    def _headings(self, section: Section) -> list[Span]:
        trail = [*outline.ancestors(section, self._sections), section]
        return [(link.start, link.blocks[0].end) for link in trail if link.level]


def _merged(text: str, spans: list[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start - merged[-1][1] < 10 and not text[merged[-1][1] : start].strip():
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged
