"""Adds by program the labels that true texts lack."""

import re

from training.examples import Example

# By microdata, and by the templates of common blog systems.
_COMMENTS = re.compile(r"schema\.org/(?:User)?Comment|(?<![a-z])(?:comments?|kommentare?)(?:list)?(?![a-z])")
# Beside less content than this, the comments are what the page is about.
_MIN_ARTICLE_SIZE = 300
_MIN_COMMENTS_SIZE = 100


def comment_labels(example: Example) -> list[float]:
    """1 for the blocks of the comments under an article. A forum's or an application's posts are none."""
    page, content = example.page, example.labels
    labels = [0.0] * len(content)
    if example.kind in ("forum", "app", "manual"):
        return labels
    before = [0.0]
    for block, share in zip(page.blocks, content, strict=True):
        before.append(before[-1] + block.size * share)
    for box in page.boxes:
        is_late = before[box.first] >= _MIN_ARTICLE_SIZE
        # A template may also name the part of the article that leads to the comments.
        is_article = 2 * (before[box.last] - before[box.first]) > page.size(box)
        if (
            is_late
            and not is_article
            and page.size(box) >= _MIN_COMMENTS_SIZE
            and _is_named(box.classes + box.names)
        ):
            labels[box.first : box.last] = [1.0] * (box.last - box.first)
    return labels


def _is_named(names: str) -> bool:
    return bool(_COMMENTS.search(names) or _COMMENTS.search(names.lower()))
