"""Keeps the figures of a dashboard. The model takes a short line for clutter, but there it is the content."""

import re

from aget.html.main_content.blocks import PageBoxes
from aget.html.model import landmarks

MAX_LABEL_SIZE = 40
# A page with a longer paragraph is there to be read, and its loose numbers count likes and comments.
MAX_PARAGRAPH_SIZE = 200

_FIGURE = re.compile(r"[-+−$€£¥]{0,2}\d[\d.,]{0,20}(?: ?(?:%|[^\W\d]{1,12}))?")


def keep_figures(page: PageBoxes, kept: list[bool]) -> None:
    """Each keeps the short line before it, which may be its label."""
    if any(block.tag in ("p", "div") and block.size > MAX_PARAGRAPH_SIZE for block in page.blocks):
        return
    is_short = [block.size <= MAX_LABEL_SIZE for block in page.blocks]
    done = 0
    for box in page.boxes:
        if box.landmark in landmarks.FRAME and done <= box.first:
            is_short[box.first : box.last] = [False] * (box.last - box.first)
            done = box.last
    for index, block in enumerate(page.blocks):
        if is_short[index] and _FIGURE.fullmatch(block.text.strip()):
            kept[index] = True
            if index and is_short[index - 1]:
                kept[index - 1] = True
