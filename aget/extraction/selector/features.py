"""Describes each block by its text, its markup, its neighbours and the regions around it."""

from collections import Counter
from functools import cache
from itertools import accumulate, repeat
from operator import mul, truediv

from aget.extraction.selector.blocks import Page
from aget.extraction.selector.columns import counts, log_odds, shares, shifted
from aget.extraction.selector.lexicon import Lexicon, text_words, wraps_page
from aget.extraction.selector.regions import Regions
from aget.extraction.tree import HEADINGS

# Alike tags are neighbours, so that one split can part them from the rest.
_TAG_ORDER = "h1 h2 h3 h4 h5 h6 summary dt p pre blockquote dd td th tr tbody table dl li ol ul figcaption figure article main section div"
_TAG_CODES = {tag: code for code, tag in enumerate(_TAG_ORDER.split(), 1)}
_ENCLOSURES = {
    name: 1 << bit
    for bit, group in enumerate(
        (
            "nav navigation menu",
            "footer contentinfo",
            "aside complementary",
            "header banner",
            "main",
            "article",
            "li dl",
            "table",
        )
    )
    for name in group.split()
}
_BITS = [bytes(value >> bit & 1 for value in range(256)) for bit in range(8)]
_ENDINGS = {
    mark: code for code, marks in enumerate((".。।", '!！"”)', ":：", "?？", "…]»›→"), 1) for mark in marks
}
_PROSE_SIZE = 80
_NEIGHBOURS = (-2, -1, 1, 2)
_WINDOWS = (3, 12)


class Features:
    """The columns of a page that has at least one block."""

    def __init__(self, page: Page, title: str | None, lexicon: Lexicon) -> None:
        self._page = page
        blocks = page.blocks
        self._sizes = [block.size for block in blocks]
        self._prose = [
            size if (size := block.size - block.link_size) >= _PROSE_SIZE else 0 for block in blocks
        ]
        words = [text_words(block.text) for block in blocks]
        self._text_scores = list(map(lexicon.score_text, words))
        title_words = set(text_words(title or ""))
        self._titleness = [
            2 * len(title_words.intersection(own)) / (len(title_words) + len(own) or 1) for own in words
        ]
        self.title_block = self._find_title()
        self._regions = Regions(page, self.title_block)
        self._region_sizes = self._regions.sums(self._sizes)
        self._copies = Counter(block.text for block in blocks)
        self._read_markup(lexicon)
        self._close = self._close_columns()
        self.columns = [
            *self._close,
            *(shifted(column, by) for column in self._close for by in _NEIGHBOURS),
            *self._own_columns(),
            *self._place_columns(),
            *self._regions.spread(self._region_columns()),
        ]

    def after(self, chances: list[float]) -> list[bytes]:
        """The columns for a second opinion: the same, and how the first went all around each block."""
        regions, own = self._regions, shares(chances, repeat(1))
        masses = list(map(mul, chances, self._sizes))
        region_masses = regions.sums(masses)
        whole = region_masses[0]
        around = [
            shares(region_masses, self._region_sizes),
            shares(region_masses, repeat(whole)),
            shares(regions.sums(chances), (last - first for first, last in regions.spans)),
        ]
        kinds: dict[int, list[float]] = {kind: [0, 0] for kind in self._kinds}
        for kind, mass, size in zip(self._kinds, masses, self._sizes, strict=True):
            sums = kinds[kind]
            sums[0] += mass
            sums[1] += size
        return [
            *self.columns,
            own,
            *(shifted(own, by) for by in _NEIGHBOURS),
            *regions.spread(around),
            *self._window_shares(masses),
            shares(accumulate(masses), repeat(whole)),
            shares((kinds[kind][0] for kind in self._kinds), (kinds[kind][1] for kind in self._kinds)),
            counts([whole]) * len(own),
            around[0][:1] * len(own),
        ]

    def _find_title(self) -> int:
        """The heading that is most like the page's title, with a strong leaning to an h1."""
        ranks = [
            (self._titleness[index] + 0.5 * (block.tag == "h1"), -index)
            for index, block in enumerate(self._page.blocks)
            if block.tag in HEADINGS
        ]
        return -max(ranks)[1] if ranks else 0

    def _read_markup(self, lexicon: Lexicon) -> None:
        """Hand down from box to box what the enclosing tags and names say."""
        page, score, score_tag = self._page, cache(lexicon.score_names), cache(lexicon.score_tag)
        kinds: dict[tuple[int, str], int] = {}
        paths = [(0.0, 0.0, 0.0, 0.0, 0, 0)] * len(page.boxes)
        rows = []
        for index, box in enumerate(page.boxes):
            if box.first == box.last:
                continue
            total, worst, best, near, enclosures, kind = paths[box.parent]
            if box.names:
                enclosures |= _ENCLOSURES.get(box.element.get("role", ""), 0)
            own = 0.0 if wraps_page(box, page) else score_tag(box.tag) + score(box.classes) + score(box.names)
            paths[index] = path = (
                total + own,
                own if own < worst else worst,
                own if own > best else best,
                own + near / 2,
                enclosures | _ENCLOSURES.get(box.tag, 0),
                kinds.setdefault((kind, box.tag + box.classes[:8]), len(kinds) + 1),
            )
            if box.size:
                rows.append(path)
        totals, self._worst_names, self._best_names, self._near_names, enclosed, self._kinds = zip(
            *rows, strict=True
        )
        self._inner_names = [score(block.inner_classes) for block in page.blocks]
        self._name_scores = [total + inner for total, inner in zip(totals, self._inner_names, strict=True)]
        self._enclosures = bytes(enclosed)

    def _close_columns(self) -> list[bytes]:
        """What a block's neighbours also get to see."""
        blocks = self._page.blocks
        return [
            counts(self._sizes),
            shares([block.link_size for block in blocks], self._sizes),
            bytes([_TAG_CODES.get(block.tag, 255) for block in blocks]),
            bytes([_ENDINGS.get(block.text[-1], 255) for block in blocks]),
            log_odds(self._text_scores),
            log_odds(self._name_scores),
            counts([self._regions.depths[region] for region in self._regions.innermost]),
        ]

    def _own_columns(self) -> list[bytes]:
        blocks, sizes = self._page.blocks, self._sizes
        first_copy = {block.text: block for block in reversed(blocks)}
        kind_counts = Counter(self._kinds)
        kind_sizes = dict.fromkeys(kind_counts, 0)
        for kind, size in zip(self._kinds, sizes, strict=True):
            kind_sizes[kind] += size
        page_size = self._region_sizes[0]
        usual_names = sum(map(mul, self._name_scores, sizes)) / page_size
        return [
            counts([block.links for block in blocks]),
            bytes([block.anchors > 0 for block in blocks]),
            bytes([block.bold > 0 for block in blocks]),
            bytes([block.code > 0 for block in blocks]),
            bytes([block.last - block.first > 1 for block in blocks]),
            counts([self._copies[block.text] for block in blocks]),
            bytes([first_copy[block.text] is block for block in blocks]),
            shares(self._titleness, repeat(1)),
            counts([kind_counts[kind] for kind in self._kinds]),
            counts([kind_sizes[kind] / kind_counts[kind] for kind in self._kinds]),
            shares([kind_sizes[kind] for kind in self._kinds], repeat(page_size)),
            log_odds([score - usual_names for score in self._name_scores]),
            *map(log_odds, (self._worst_names, self._best_names, self._near_names, self._inner_names)),
            *(self._enclosures.translate(bit) for bit in _BITS),
        ]

    def _place_columns(self) -> list[bytes]:
        blocks, title = self._page.blocks, self.title_block
        count = len(blocks)
        heading_score, heading_scores = 0.0, []
        for block, score in zip(blocks, self._text_scores, strict=True):
            if block.tag in HEADINGS:
                heading_score = score
            heading_scores.append(heading_score)
        return [
            shares(range(count), repeat(count)),
            shares(accumulate(self._sizes), repeat(self._region_sizes[0])),
            shares(accumulate(self._prose), repeat(sum(self._prose))),
            counts(range(count, 0, -1)),
            bytes(title) + counts(range(1, count - title + 1)),
            counts(range(title, 0, -1)) + bytes(count - title),
            log_odds(heading_scores),
            *self._window_shares(self._prose),
        ]

    def _window_shares(self, parts: list[float] | list[int]) -> list[bytes]:
        """The share that the parts have of the text just before each block, and just after it."""
        columns = []
        part_sums, size_sums = [0, *accumulate(parts)], [0, *accumulate(self._sizes)]
        for width in _WINDOWS:
            part, size = (
                [end - start for start, end in zip([0] * width + sums, sums + sums[-1:] * width, strict=True)]
                for sums in (part_sums, size_sums)
            )
            column = shares(part, [whole + 1 for whole in size])
            columns += (column[: len(parts)], column[width + 1 :])
        return columns

    def _region_columns(self) -> list[bytes]:
        regions, blocks, sizes = self._regions, self._page.blocks, self._region_sizes
        lengths = [last - first for first, last in regions.spans]
        prose = regions.sums(self._prose)
        shapes = [
            (parent, box.tag, box.classes[:8])
            for parent, box in zip(regions.parents, regions.boxes, strict=True)
        ]
        twins = Counter(shapes)
        columns = [
            counts(sizes),
            counts(lengths),
            counts(map(truediv, sizes, lengths)),
            shares(sizes, repeat(sizes[0])),
            shares(prose, repeat(prose[0] + 1)),
            shares(prose, sizes),
            shares(regions.sums([block.link_size for block in blocks]), sizes),
            shares(regions.sums([block.tag in HEADINGS for block in blocks]), lengths),
            shares(regions.sums([block.code > 0 or block.tag == "pre" for block in blocks]), lengths),
            shares(regions.sums([self._copies[block.text] > 1 for block in blocks]), lengths),
            shares(regions.sums(self._titleness), lengths),
            log_odds(map(truediv, regions.sums(map(mul, self._text_scores, self._sizes)), sizes)),
            log_odds(map(truediv, regions.sums(map(mul, self._name_scores, self._sizes)), sizes)),
            log_odds([self._text_scores[first] for first, _ in regions.spans]),
            bytes([(first > self.title_block) + (last > self.title_block) for first, last in regions.spans]),
            bytes([_TAG_CODES.get(box.tag, 255) for box in regions.boxes]),
            counts([twins[shape] for shape in shapes]),
        ]
        return columns
