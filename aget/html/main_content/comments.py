"""Finds the comments under an article, which are set aside as a whole."""

import re
from itertools import accumulate
from operator import mul

from aget.html.main_content.blocks import Box, PageBoxes
from aget.html.main_content.claims import Claims
from aget.html.main_content.features import Features

# A question can look just like a post. So replies go only under a declared article, or one this long.
_SHORT_ARTICLE, _LONG_ARTICLE = 300, 2500
_MIN_COMMENTS_SIZE = 100
_MAX_BYLINE_SIZE = 120
# A template's name for all the comments. Forums name each post "comment", and only blogs have such lists.
_SECTION = re.compile(r"(?<![a-z])(?<!has-)(?<!with-)comment(?:s(?![a-z])|[-_]?list)", re.IGNORECASE)
_FORUM = re.compile(r"(?:^| )(?:thread|forum)(?!-(?:even|odd|alt))", re.IGNORECASE)
_BLOG_SECTION = re.compile(r"\b(?:comment-?list|comments-area)\b")


def may_have_comments(features: Features, claims: Claims) -> bool:
    return claims.is_article or any(features.named["in_comments"])


def set_comments_aside(
    features: Features, kept: list[bool], chances: list[float], claims: Claims
) -> list[Box]:
    """The outermost boxes that are named as the comments, or that the model takes for them."""
    page, sizes = features.page, features.sizes
    expected = [0, *accumulate(map(mul, sizes, chances))]
    staying = [0, *accumulate(map(mul, sizes, kept))]
    found: list[Box] = []
    done = 0
    for box in page.boxes:
        first, last = box.first, box.last
        if first < done or staying[first] < _SHORT_ARTICLE or page.size(box) < _MIN_COMMENTS_SIZE:
            continue
        names = f"{box.classes}{box.names}"
        is_likely = 2 * (expected[last] - expected[first]) > page.size(box)
        is_likely = is_likely and not _begins_with_article(box, kept, chances)
        is_named = bool(_SECTION.search(names)) and (_is_of_blog(page, box) or _has_posts(features, box))
        if not (is_likely or is_named):
            continue
        # Some forums declare each thread an article, but name the box around its posts for what it is.
        if any(
            _FORUM.search(outer.classes)
            for outer in page.ancestors(box)
            if outer.index and staying[outer.first] < staying[first]
        ):
            break
        is_under_article = claims.declares_article or (
            is_named and (staying[first] >= _LONG_ARTICLE or _is_of_blog(page, box))
        )
        if not is_under_article and staying[first] < staying[last]:
            break  # These are a thread's posts, and so are all that follow.
        found.append(box)
        kept[first:last] = [False] * (last - first)
        done = last
    return found


def _is_of_blog(page: PageBoxes, section: Box) -> bool:
    return any(_BLOG_SECTION.search(box.classes) for box in page.boxes[section.index : section.end])


def _has_posts(features: Features, box: Box) -> bool:
    """A manual may have a section on comments, but there no short line gives a date."""
    dates = features.signs["has_date"]
    return any(
        dates[b.first] and b.size <= _MAX_BYLINE_SIZE and not b.has_code
        for b in features.page.blocks[box.first : box.last]
    )


def _begins_with_article(box: Box, kept: list[bool], chances: list[float]) -> bool:
    for at in range(box.first, box.last):
        if kept[at] or chances[at] > 0.5:
            return chances[at] <= 0.5
    return False
