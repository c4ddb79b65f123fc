"""Groups blocks into regions: the boxes that hold more than their largest child does."""

from collections.abc import Iterable
from itertools import accumulate

from aget.html.main_content.blocks import PageBoxes
from aget.html.main_content.columns import Columns

_LEVELS = 3
_VIEWS = ("parent", "grandparent", "great_grandparent", "part", "branch")
_PART_OF_PAGE = 0.4


class Regions:
    """Region 0 is the whole page. A view picks one region for each block."""

    def __init__(self, page: PageBoxes, title_block: int) -> None:
        sizes = [0, *accumulate(page.sizes)]
        self.boxes = [page.boxes[0]]
        self.parents = [0]
        # For each region, the outermost one around it that is a minor part of the page, or lacks the title.
        parts, branches = [0], [0]
        region_of = [0] * len(page.boxes)
        self.innermost: list[int] = []
        for index, box in enumerate(page.boxes):
            region = region_of[box.parent]
            outer = self.boxes[region]
            if 1 < box.last - box.first < outer.last - outer.first:
                parent, region = region, len(self.boxes)
                self.boxes.append(box)
                self.parents.append(parent)
                is_major = sizes[outer.last] - sizes[outer.first] > _PART_OF_PAGE * sizes[-1]
                parts.append(region if is_major else parts[parent])
                branches.append(region if outer.first <= title_block < outer.last else branches[parent])
            region_of[index] = region
            if box.size:
                self.innermost.append(region)
        self.spans = [(box.first, box.last) for box in self.boxes]
        self.lengths = [last - first for first, last in self.spans]
        self.views = [self.innermost]
        for _ in range(_LEVELS - 1):
            self.views.append([self.parents[region] for region in self.views[-1]])
        self.views += ([table[region] for region in self.innermost] for table in (parts, branches))

    def sums(self, values: Iterable[float]) -> list[float]:
        """Each region's sum of its blocks' values."""
        running = [0, *accumulate(values)]
        return [running[last] - running[first] for first, last in self.spans]

    def spread(self, columns: Columns) -> Columns:
        """Turn columns over regions into columns over blocks, once for each view."""
        width = len(columns)
        joined = b"".join(columns.values())
        rows = [joined[region :: len(self.spans)] for region in range(len(self.spans))]
        tables = (b"".join(map(rows.__getitem__, view)) for view in self.views)
        return {
            f"{view}.{name}": table[feature::width]
            for view, table in zip(_VIEWS, tables, strict=True)
            for feature, name in enumerate(columns)
        }
