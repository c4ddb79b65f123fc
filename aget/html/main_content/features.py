"""Describes each block by its text, its markup, its neighbours and the regions around it.

The model asks for columns by name. A change to what a column holds needs a retrained model.
"""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import accumulate, repeat
from operator import add, mul, sub, truediv

from aget.html.main_content.blocks import PageBoxes
from aget.html.main_content.claims import Claims
from aget.html.main_content.columns import Columns, chances_of, counts, log_odds, shares, shifted
from aget.html.main_content.lexicon import Lexicon, wraps_page
from aget.html.main_content.records import group_columns
from aget.html.main_content.regions import Regions
from aget.html.main_content.signs import read_signs
from aget.html.main_content.title import find_title
from aget.html.model import landmarks
from aget.html.tree import HEADINGS

# Like tags are neighbours, so that one split can part them from the rest.
_TAG_ORDER = (
    "h1 h2 h3 h4 h5 h6 summary dt p pre blockquote dd table dl ol ul li td th tr tbody "
    "figcaption figure article main section div header aside nav footer"
)
_TAG_CODES = {tag: code for code, tag in enumerate(_TAG_ORDER.split())}
# Templates use this class name in any language.
_COMMENTS = "comment"
# What a block may lie in. They are the eight bits of one byte.
_ENCLOSED_BY = {
    "way_out": landmarks.WAYS_OUT,
    "aside": (landmarks.ASIDE,),
    "main": (landmarks.MAIN,),
    "article": ("article",),
    "list": ("li", "dl"),
    "table": ("table",),
    "figure": ("figure",),
    "comments": (_COMMENTS,),
}
_ENCLOSURES = {name: 1 << bit for bit, names in enumerate(_ENCLOSED_BY.values()) for name in names}
_BITS = [bytes(value >> bit & 1 for value in range(256)) for bit in range(len(_ENCLOSED_BY))]
_ENDING_GROUPS = (".。।", '!！"”)', ":：", "?？", "…]»›→")
_ENDINGS = {mark: code for code, marks in enumerate(_ENDING_GROUPS) for mark in marks}
_NEIGHBOURS = {"before": -1, "after": 1}
_PROSE_SIZE = 80
# Enough to tell "card" from "footer", and too short to see the serial numbers in "post-1234".
_CLASS_PREFIX = 8


class Features:
    """The columns of a page that has at least one block."""

    def __init__(self, page: PageBoxes, claims: Claims, lexicon: Lexicon) -> None:
        self.page = page
        self.sizes = page.sizes
        self.link_sizes = [block.link_size for block in page.blocks]
        self.prose = [size if size >= _PROSE_SIZE else 0 for size in map(sub, self.sizes, self.link_sizes)]
        self._read_text(lexicon)
        self._read_markup(lexicon)
        self.signs = read_signs(page.blocks, claims)
        # A first guess at each block's bytes of content, by which to find the core of the page.
        self.likely = list(map(mul, chances_of(map(add, self.name_scores, self.text_scores)), self.prose))
        self.title_block = find_title(page, claims.title)
        self.title = self.title_block or 0
        self.regions = Regions(page, self.title)
        self.region_sizes = self.regions.sums(self.sizes)
        shared, by_region = self._shared_columns(), self._region_columns()
        of_page = claims.flags(page) | {name: column[0] for name, column in by_region.items()}
        of_page["sells"] = claims.offer is not None
        of_page["declared_size"] = counts([len(claims.body) / _PROSE_SIZE])[0]
        self.named: Columns = {
            **shared,
            **{
                f"{side}.{name}": shifted(c, by)
                for name, c in shared.items()
                for side, by in _NEIGHBOURS.items()
            },
            **self._own_columns(),
            **self._place_columns(),
            **self._heading_columns(),
            **self._core_columns(),
            **group_columns(page, self.title, self.prose, self.signs),
            **{f"kind.{name}": self.by_kind(column) for name, column in self._kind_columns().items()},
            **self.regions.spread(by_region),
            **{f"page.{name}": bytes([value]) * len(page.blocks) for name, value in of_page.items()},
        }

    def _read_text(self, lexicon: Lexicon) -> None:
        texts = [block.text for block in self.page.blocks]
        copies = Counter(texts)
        scores = {text: lexicon.score_text(text) for text in copies}
        self.text_scores = list(map(scores.__getitem__, texts))
        self._repeated = bytes([copies[text] > 1 for text in texts])
        self._first_copies = bytes([copies.pop(text, 0) > 0 for text in texts])

    def _read_markup(self, lexicon: Lexicon) -> None:
        """Hand down from box to box what the enclosing tags and names say.

        Blocks are of one kind when the same tags and classes lead to them.
        """
        page, score = self.page, cache(lexicon.score_markup)
        kinds: dict[tuple[int, str, str], int] = {}
        paths = [(0.0, 0.0, 0.0, 0, 0)] * len(page.boxes)
        rows = []
        for index, box in enumerate(page.boxes):
            if box.first == box.last:
                continue
            total, worst, near, enclosures, kind = paths[box.parent]
            own = 0.0
            if not wraps_page(box, page):
                own = score(box.tag, box.classes, box.names)
                if _COMMENTS in box.classes or _COMMENTS in box.names:
                    enclosures |= _ENCLOSURES[_COMMENTS]
            paths[index] = path = (
                total + own,
                own if own < worst else worst,
                own + near / 2,
                enclosures | _ENCLOSURES.get(box.landmark or box.tag, 0),
                kinds.setdefault((kind, box.tag, box.classes[:_CLASS_PREFIX]), len(kinds) + 1),
            )
            if box.size:
                rows.append(path)
        totals, self._worst_names, self._near_names, enclosures_of, kind_of = zip(*rows, strict=True)
        inner = (score("", block.inner_classes, "") for block in page.blocks)
        self.name_scores: list[float] = list(map(add, totals, inner))
        self._enclosures = bytes(enclosures_of)
        numbers = {kind: number for number, kind in enumerate(dict.fromkeys(kind_of))}
        self.kinds = list(map(numbers.__getitem__, kind_of))
        self.kind_counts = list(Counter(self.kinds).values())

    def kind_sums(self, values: Sequence[float]) -> list[float]:
        sums = [0.0] * len(self.kind_counts)
        for kind, value in zip(self.kinds, values, strict=True):
            sums[kind] += value
        return sums

    def by_kind(self, column: bytes) -> bytes:
        return bytes(map(column.__getitem__, self.kinds))

    def _shared_columns(self) -> Columns:
        """What a block's neighbours also get to see."""
        blocks = self.page.blocks
        return {
            "size": counts(self.sizes),
            "link_share": shares(self.link_sizes, self.sizes),
            "tag": bytes([_TAG_CODES.get(block.tag, len(_TAG_CODES)) for block in blocks]),
            "ending": bytes([_ENDINGS.get(block.text[-1], len(_ENDING_GROUPS)) for block in blocks]),
            "words": log_odds(self.text_scores),
            "names": log_odds(self.name_scores),
            **self.signs,
        }

    def _own_columns(self) -> Columns:
        blocks, page_size = self.page.blocks, self.region_sizes[0]
        usual_names = sum(map(mul, self.name_scores, self.sizes)) / page_size
        return {
            "item_size": counts([block.size // (block.items or block.links or 1) for block in blocks]),
            "links": counts([block.links for block in blocks]),
            "is_repeated": self._repeated,
            "is_first_copy": self._first_copies,
            "names_beside_page": log_odds([score - usual_names for score in self.name_scores]),
            "worst_name": log_odds(self._worst_names),
            "near_names": log_odds(self._near_names),
            **{
                f"in_{name}": self._enclosures.translate(bit)
                for name, bit in zip(_ENCLOSED_BY, _BITS, strict=True)
            },
        }

    def _kind_columns(self) -> Columns:
        """Blocks of one kind come from one part of a template, such as the price on each card."""
        sizes, lengths, prose = self.kind_sums(self.sizes), self.kind_counts, self.kind_sums(self.prose)
        firsts = dict(zip(reversed(self.kinds), reversed(range(len(self.kinds))), strict=True))
        return {
            "blocks": counts(lengths),
            "mean_size": counts(map(truediv, sizes, lengths)),
            "page_share": shares(sizes, repeat(self.region_sizes[0])),
            "link_share": shares(self.kind_sums(self.link_sizes), sizes),
            "words": log_odds(map(truediv, self.kind_sums(self.text_scores), lengths)),
            "repeated_share": shares(self.kind_sums(self._repeated), lengths),
            "prose_share": shares(prose, repeat(max(prose) + 1)),
            **{
                name: shares(self.kind_sums(self.signs[name]), lengths)
                for name in ("has_date", "is_declared")
            },
            "start_after_title": counts([max(0, firsts[kind] - self.title) for kind in range(len(lengths))]),
        }

    def _heading_columns(self) -> Columns:
        """The heading that a block falls under, and the worst since the title, such as "Related posts"."""
        starts = [
            0,
            *(index for index, block in enumerate(self.page.blocks) if index and block.tag in HEADINGS),
        ]
        lengths = list(map(sub, [*starts[1:], len(self.sizes)], starts))
        scores = [self.text_scores[start] for start in starts]
        is_late = [start > self.title for start in starts]
        by_section = {
            "words": log_odds(scores),
            "tag": bytes([_TAG_CODES.get(self.page.blocks[start].tag, 0) for start in starts]),
            "worst_words": log_odds(accumulate(map(mul, scores, is_late), min)),
            "count": counts(accumulate(is_late)),
        }
        sections = [section for section, length in enumerate(lengths) for _ in range(length)]
        return {
            **{f"heading.{name}": bytes(map(c.__getitem__, sections)) for name, c in by_section.items()},
            "heading.distance": counts([index - starts[section] for index, section in enumerate(sections)]),
        }

    def _place_columns(self) -> Columns:
        late = self.title + 1
        return {
            "worst_words_since_title": log_odds(
                [0.0] * late + list(accumulate(self.text_scores[late:], min))
            ),
            "prose_since_title": bytes(late)
            + counts([size // _PROSE_SIZE for size in accumulate(self.prose[late:])]),
            "place": shares(accumulate(self.sizes), repeat(self.region_sizes[0])),
            "prose_place": shares(accumulate(self.prose), repeat(sum(self.prose))),
            "blocks_since_title": bytes(self.title) + counts(range(1, len(self.sizes) - self.title + 1)),
        }

    def _core_columns(self) -> Columns:
        """Where a block stands to the region and to the kind that have the most likely content."""
        regions, count = self.regions, len(self.sizes)
        by_region = [0.0] * len(regions.spans)
        for region, size in zip(regions.innermost, self.likely, strict=True):
            by_region[region] += size
        by_kind = self.kind_sums(self.likely)
        core_size, kind_size, total = max(by_region), max(by_kind), sum(self.likely) + 1
        first, last = regions.spans[by_region.index(core_size)]
        main_kind = by_kind.index(kind_size)
        so_far = list(accumulate([kind == main_kind for kind in self.kinds]))
        return {
            "core.distance": bytes(last) + counts(range(1, count - last + 1)),
            "core.place": shares(accumulate(self.likely[:-1], initial=0.0), repeat(total)),
            "core.blocks_to_come": counts([so_far[-1] - seen for seen in so_far]),
            "core.kind_share": self.by_kind(shares(by_kind, repeat(kind_size + 1))),
            "core.region_share": bytes(
                map(shares(by_region, repeat(core_size + 1)).__getitem__, regions.innermost)
            ),
            "page.core_share": shares([core_size], [total]) * count,
            "page.core_size": counts([core_size]) * count,
            "page.core_start": counts([max(0, first - self.title)]) * count,
            "page.main_kind_share": shares([kind_size], [total]) * count,
        }

    def _region_columns(self) -> Columns:
        regions, blocks, title = self.regions, self.page.blocks, self.title
        sizes, lengths, prose = self.region_sizes, regions.lengths, regions.sums(self.prose)
        shapes = [
            (parent, box.tag, box.classes[:_CLASS_PREFIX])
            for parent, box in zip(regions.parents, regions.boxes, strict=True)
        ]
        twins = Counter(shapes)
        likely = regions.sums(self.likely)
        images = [0, *accumulate(box.images for box in self.page.boxes)]
        return {
            "size": counts(sizes),
            "blocks": counts(lengths),
            "mean_size": counts(map(truediv, sizes, lengths)),
            "page_share": shares(sizes, repeat(sizes[0])),
            "page_prose_share": shares(prose, repeat(prose[0] + 1)),
            "prose_share": shares(prose, sizes),
            "link_share": shares(regions.sums(self.link_sizes), sizes),
            "heading_share": shares(regions.sums([block.tag in HEADINGS for block in blocks]), lengths),
            "code_share": shares(regions.sums([block.has_code for block in blocks]), lengths),
            "repeated_share": shares(regions.sums(self._repeated), lengths),
            "words": log_odds(map(truediv, regions.sums(map(mul, self.text_scores, self.sizes)), sizes)),
            "names": log_odds(map(truediv, regions.sums(map(mul, self.name_scores, self.sizes)), sizes)),
            "first_words": log_odds([self.text_scores[first] for first, _ in regions.spans]),
            "side_of_title": bytes([(first > title) + (last > title) for first, last in regions.spans]),
            "tag": bytes([_TAG_CODES.get(box.tag, len(_TAG_CODES)) for box in regions.boxes]),
            "likely_share": shares(likely, repeat(likely[0] + 1)),
            "images": counts([images[box.end] - images[box.index] for box in regions.boxes]),
            **{name: shares(regions.sums(sign), lengths) for name, sign in self.signs.items()},
            "twins": counts([twins[shape] for shape in shapes]),
        }
