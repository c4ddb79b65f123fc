"""Describes each repeated group as a whole, so that its posts or cards are judged alike."""

from itertools import accumulate

from aget.html.main_content.blocks import PageBoxes
from aget.html.main_content.columns import Columns, counts, shares

_SIGNS = ("has_date", "has_price", "is_linked_heading")
_NAMES = ("members", "mean_size", "start", "prose_before", "link_share", "page_share", *_SIGNS, "rank")
# Coarse steps fit a long article into a byte.
_PROSE_STEP = 20


def group_columns(page: PageBoxes, title: int, prose: list[int], signs: Columns) -> Columns:
    """A block that lies in several groups gets the one with the most members."""
    prose_before = [0, *accumulate(prose)]
    rows = [bytes(len(_NAMES))] * len(prose)
    dated_prose = 0
    for members in sorted(page.groups, key=len):
        first, count, size = members[0].first, len(members), sum(map(page.size, members))
        signed = [sum(signs[name].find(1, box.first, box.last) >= 0 for box in members) for name in _SIGNS]
        row = counts([count, size / count, max(0, first - title), prose_before[first] / _PROSE_STEP])
        row += shares(
            [sum(map(page.link_size, members)), size, *signed],
            [size, page.size(page.boxes[0]), *[count] * len(signed)],
        )
        for box, rank in zip(members, counts(range(count)), strict=True):
            rows[box.first : box.last] = [row + bytes([rank])] * (box.last - box.first)
        if signed[0] == count:
            dated_prose = max(dated_prose, sum(prose_before[b.last] - prose_before[b.first] for b in members))
    table = b"".join(rows)
    return {
        **{f"group.{name}": table[at :: len(_NAMES)] for at, name in enumerate(_NAMES)},
        "page.dated_group_share": shares([dated_prose], [prose_before[-1]]) * len(prose),
    }
